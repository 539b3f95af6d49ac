"""The client's care for tokens and repeats, and what the command loads to start."""

import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cli import catalogue
from cli.address import Down, Locator
from cli.client import Client, CutOff
from cli.inputs import title_and_description
from cli.names import task_path
from cli.outputs import check_target
from cli.service import background
from cli.terminal import visible
from domain.errors import Invalid, NotFound, Unavailable
from tests.cli.commanding import ok, refusal


@pytest.fixture
def stranger():
    """A server that notes each request, and answers with its `reply`, or hangs up if that gives None."""

    class Handler(BaseHTTPRequestHandler):
        def respond(self):
            self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.requests.append(self)
            if reply := server.reply(self):
                self.wfile.write(b"HTTP/1.0 %d X\r\n%b\r\n\r\n%b" % (reply[0], server.header, reply[1]))

        do_GET = do_POST = do_PATCH = respond

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.reply = [], lambda _: (200, b"<html>")
        server.header = b"Location: /elsewhere"
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_the_homes_token_goes_only_to_its_own_service(shared_service, stranger):
    assert "STOKER_TOKEN" in refusal(shared_service, 5, "list", STOKER_URL=stranger.url)
    ok(shared_service, "list", STOKER_URL=f"http://localhost:{shared_service.port}/", http_proxy=stranger.url)
    assert stranger.requests == []


def test_a_program_that_took_an_ended_services_port_gets_no_token(make_service, stranger):
    ended = make_service()
    ended.home.mkdir()
    (ended.home / "url").write_text(stranger.url)
    (ended.home / "token").write_text("stk_made_up")
    for url in ("", stranger.url):
        assert "not running" in refusal(ended, 6, "list", STOKER_URL=url)
    assert stranger.requests == []


@pytest.mark.parametrize("status", [200, 302, 500])
def test_another_kind_of_server_is_named_as_such(make_service, stranger, status):
    stranger.reply = lambda _: (status, b"<html>")
    assert "Check STOKER_URL" in refusal(make_service(), 6, "list", STOKER_URL=stranger.url, STOKER_TOKEN="made-up")
    assert len(stranger.requests) == 1


def test_a_proxy_is_waited_for_while_the_service_behind_it_restarts(stranger, tmp_path):
    replies = [(200, b'{"name": "back"}'), (504, b""), (503, b"no healthy upstream"), (502, b"")]
    stranger.reply = lambda _: replies.pop()
    assert Client(Locator(tmp_path, stranger.url, "made-up")).get("/me") == {"name": "back"}


def test_a_download_that_is_cut_short_fails(stranger, tmp_path):
    stranger.header, stranger.reply = b"Content-Length: 10", lambda _: (200, b"half")
    with pytest.raises(CutOff):
        list(Client(Locator(tmp_path, stranger.url, "made-up")).download("/tasks/TA-1/files/content"))


def test_a_kind_of_proxy_that_is_not_spoken_is_named(stranger, tmp_path, monkeypatch):
    monkeypatch.setenv("http_proxy", stranger.url.replace("http", "socks5"))
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(Down, match="socks5"):
        Client(Locator(tmp_path, "http://stoker.invalid", "made-up"), patient=False).get("/me")


@pytest.mark.parametrize("key", ["TA-1/runs", "TA-1/", "..", "."])
def test_an_argument_cannot_lead_to_another_route(key):
    with pytest.raises(NotFound):
        task_path(key)


def test_down_is_not_held_up_by_a_service_that_cannot_list_its_agents(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise Unavailable("The database cannot be used.")

    monkeypatch.setattr(Client, "call", refuse)
    assert background.working_tasks(tmp_path) == []


def test_closed_streams_and_a_home_that_leads_nowhere_cause_no_traceback(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    script = '"$0" -m cli --home "$1" whoami <&- >&-'
    for home in ("~no-such-user/home", tmp_path / "loop"):
        done = subprocess.run(["sh", "-c", script, sys.executable, home], env={}, capture_output=True, text=True)
        assert done.stderr.startswith("stoker: "), done.stderr


def test_an_output_that_is_no_plain_file_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(Invalid, match="not a plain file"):
        check_target(tmp_path / "pipe", "A ZIP", force=True)


def test_a_post_whose_answer_is_lost_is_carried_out_once(shared_service, stranger):
    service = shared_service
    key = service.task(service.project())["key"]

    def relay(request):
        headers = {
            name: request.headers[name] for name in ("Content-Type", "Idempotency-Key") if name in request.headers
        }
        response = service.http.request(
            request.command, service.url + request.path, content=request.body, headers=headers
        )
        return (response.status_code, response.content) if len(stranger.requests) == 3 else None

    stranger.reply = relay
    through = {"STOKER_URL": stranger.url, "STOKER_TOKEN": service.token}
    noted = json.loads(ok(service, "note", key, "Once", "--json", **through).stdout)

    assert service.events(key, "note") == [noted]
    assert "may have been made" in refusal(service, 6, "move", key, "done", **through)
    assert len(stranger.requests) == 4


@pytest.mark.parametrize(
    "url", ["localhost:7865", "http://", "http://127.0.0.1:x", "http://a:b@127.0.0.1", "http://[:"]
)
def test_a_malformed_url_is_refused(make_service, url):
    assert "STOKER_URL" in refusal(make_service(), 2, "list", STOKER_URL=url)


def run_and_list_modules(*arguments, **environment):
    code = "import atexit, sys; atexit.register(lambda: print(*sys.modules)); import cli.__main__"
    done = subprocess.run([sys.executable, "-c", code, *arguments], env=environment, capture_output=True, text=True)
    return done, set(done.stdout.splitlines()[-1].split())


def test_help_loads_nothing_slow():
    done, loaded = run_and_list_modules("--help")
    assert "doctor" in done.stdout
    assert not loaded & {"rich", "pydantic", "asyncio", "ssl", "psutil", "store", "activities", "api", "worker"}


def test_a_command_loads_only_its_own_module_and_no_pydantic_for_text_switches_and_defaults(tmp_path):
    done, loaded = run_and_list_modules("list", "word", "--json", "-p", "shop", STOKER_HOME=str(tmp_path))
    assert "Stoker is not running" in done.stderr
    assert {name for name in loaded if name.startswith(("cli.commands.", "pydantic"))} == {"cli.commands.reading"}


def test_every_command_is_found_without_importing_them_all(monkeypatch):
    entries = catalogue.every_entry()
    monkeypatch.setattr(catalogue, "every_entry", dict)
    assert {name: catalogue.entry_named(name) for name in entries} == entries


def test_a_channels_address_in_an_argument_is_refused_and_not_repeated(make_service):
    assert "made-up" not in refusal(make_service(), 2, "notifications", "add", "slack://made-up")


def test_version(make_service):
    assert ok(make_service(), "--version").stdout.startswith("stoker 0.")


@given(st.text(st.characters(max_codepoint=0xFF)))
def test_no_control_character_reaches_a_terminal(text):
    assert all(each in "\t\n" or " " <= each <= "~" or each >= "\xa0" for each in visible(text))


@given(st.lists(st.sampled_from(["word", " ", "\n", "\t", "\x1b", "é" * 150])).map("".join).filter(str.strip))
def test_a_prompt_loses_no_word_to_its_title(prompt):
    fields = title_and_description(prompt)
    assert fields["title"].isprintable()
    assert 0 < len(fields["title"]) <= 500
    assert prompt.split() in (f"{fields['title']}\n{fields['description']}".split(), fields["description"].split())


def test_a_title_keeps_its_no_break_spaces_and_joined_emoji():
    title = "Fix\u00a0it \U0001f469\u200d\U0001f527"
    assert title_and_description(f"{title}\nSoon") == {"title": title, "description": "Soon"}
