"""A person's processes in a sandbox: who reaches them, and what turns, pauses and stops do to them."""

import json
import socket
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from tests.support.inside import API_KEY, Preview, app_in, project_with_app, terminal
from tests.support.members import new_member, on_board, share
from tests.support.processes import command_line
from tests.support.stage import home_file, is_empty, reached, release, run_command, run_fake_claude, until
from tests.support.waiting import eventually

SECOND_TURN_WAITS = (
    f'if [ -e "$HOME/once" ]; then touch "$HOME/here"; {until("go")}; rm "$HOME/go"; fi; touch "$HOME/once"'
)


@pytest.fixture(params=["host", "docker"])
def any_service(request):
    return request.getfixturevalue("shared_service" if request.param == "host" else "docker_service")


def changed(service, key):
    return [change["path"] for change in service.items(f"/tasks/{key}/changes")]


def test_the_app_server_outlasts_turns_and_neither_it_nor_a_terminal_outlasts_a_stop(any_service, tmp_path):
    service = any_service
    key = run_command(service, SECOND_TURN_WAITS, project_with_app(service, tmp_path))
    service.wait_for(key, state="completed")

    with terminal(service, key) as shell:
        assert shell.state()["state"] == "open"
        shown = shell.run("stty size; pwd; echo mine > by-hand; echo [$API_KEY] [$STOKER_AGENT_TOKEN]")
        assert "30 100" in shown and "/workspace/shop" in shown and f"[{API_KEY}] []" in shown
        shell.socket.send(json.dumps({"columns": 120, "rows": 40}))
        assert "40 120" in shell.run("""stty size; trap 'touch "$HOME/hung-up"' EXIT""")
    reached(service, key, "hung-up")
    eventually(lambda: changed(service, key) == ["by-hand"], describe=lambda: "The edit was never checkpointed.")

    service.post(f"/tasks/{key}/app/start")
    port = app_in(service, key, "running")["port"]
    log = service.call("GET", f"/tasks/{key}/app/logs")["text"]
    assert log.startswith("listening with ") and API_KEY not in log
    if service.engine:
        service.kill()
        service.start()
    preview = Preview(service, key)
    assert preview.enter().status_code == 303
    body = "é" * 300_000
    answer = preview.request("POST", "/a%20b?c=d", body, origin=preview.origin)
    assert answer.text.startswith("POST /a%20b?c=d HTTP/1.1") and answer.text.endswith(body)
    assert f"origin: http://localhost:{port}\r" in answer.text and f"host: localhost:{port}\r" in answer.text
    assert answer.headers["location"] == f"{preview.origin}/next"
    with preview.websocket() as live:
        live.send("reload")
        assert live.recv(30) == "reload"
        service.post(f"/tasks/{key}/app/restart")
        with pytest.raises(ConnectionClosed):
            live.recv(30)

    service.post(f"/tasks/{key}/follow-ups", text="Again")
    reached(service, key, "here")
    app_in(service, key, "running")
    with terminal(service, key) as shell:
        assert shell.state()["state"] == "open"
        service.post(f"/tasks/{key}/pause")
        service.wait_for(key, state="paused")
        assert "paused" in preview.request().text and app_in(service, key, "paused")
        service.post(f"/tasks/{key}/resume")
        assert "by-hand" in shell.run("ls")
        home_file(service, key, "here").unlink()
        release(service, key, "go")
        assert "end of a turn" in shell.state()["text"]
    service.wait_for(key, state="completed")
    app_in(service, key, "running")
    assert preview.request().status_code == 200

    service.post(f"/tasks/{key}/follow-ups", text="Once more")
    reached(service, key, "here")
    app_in(service, key, "running")
    with terminal(service, key) as shell:
        assert shell.state()["state"] == "open"
        shell.run("(trap '' HUP; sleep 600 &)")
        service.post(f"/tasks/{key}/stop")
        assert shell.state()["state"] == "ended"
    service.wait_for(key, state="interrupted")
    assert is_empty(service, key) and app_in(service, key, "stopped")
    assert service.get(key)["sandbox_life"]["state"] == "stopped"


def test_only_those_who_may_get_in_and_their_connections_close_when_that_ends(shared_service, tmp_path):
    service = shared_service
    project = project_with_app(service, tmp_path)
    key, other = (run_command(service, "true", project) for _ in range(2))
    teammate = new_member(service, project, "developer")
    role = service.call("PUT", f"/projects/{project['id']}/roles/runner", json={"permissions": ["tasks:execute"]})
    runner = new_member(service, project, role["name"])
    service.wait_for(key, state="completed")
    # Something else on the machine has the project's port.
    with socket.create_server(("127.0.0.1", project["settings"]["app_port"])):
        assert service.cli("app", "start", key).returncode == 0
    assert app_in(service, key, "running")["port"] != project["settings"]["app_port"]

    def refusal(client, **options):
        with pytest.raises(InvalidStatus) as refused, terminal(client, key, **options):
            pass
        return refused.value.response.status_code

    assert refusal(teammate) == 403 and teammate.http.post(f"/tasks/{key}/app/preview").status_code == 403
    share(service, key, "shared")
    session = "; ".join(f"{name}={value}" for name, value in on_board(teammate).http.cookies.items())
    signed_in = {"additional_headers": {"Cookie": session}}
    preview = Preview(teammate, key)
    assert (
        refusal(runner) == refusal(service, **signed_in) == refusal(service, origin=preview.origin, **signed_in) == 403
    )
    assert refusal(service, origin=service.url) == 401

    assert preview.request(cookie=session).status_code == 401
    assert preview.enter().status_code == 303
    answer = preview.request(path="/api/v1/me", cookie=f"{session}; basket=2; {preview.cookie}")
    assert "cookie: basket=2\r" in answer.text and "stoker_" not in answer.text
    assert answer.headers.get_list("set-cookie") == ["basket=1; Path=/"]
    assert preview.request(path=f"{preview.link.path}?{preview.link.query}").status_code == 401
    assert preview.request(host=preview.link.netloc.replace(key.lower(), other.lower(), 1)).status_code == 401
    assert preview.request("POST", origin=service.url).status_code == 403

    with terminal(service, key, origin=service.url, **signed_in) as shell, preview.websocket() as live:
        assert shell.state()["state"] == "open"
        share(service, key, "view_only")
        assert shell.state() == {"state": "ended", "text": "Your access to this terminal has ended."}
        with pytest.raises(ConnectionClosed):
            live.recv(30)
    assert preview.request().status_code == 403

    assert "stopped" in service.cli("app", "stop", key).stdout
    service.call("PATCH", f"/projects/{project['id']}", json={"settings": {"app_command": "echo oops; exit 3"}})
    assert "exit status 3" in service.cli("app", "start", key).stderr
    assert service.cli("app", "logs", key).stdout == "oops\n"
    assert "left 42" in service.cli("shell", key, input="echo left $((6*7))\n").stdout

    link = service.cli("code", key, "--no-open").stdout.strip()
    edited = Path(link.removeprefix("vscode://file").removesuffix("?windowId=_blank"))
    (edited / "from-editor").write_text("typed\n")
    assert "not landed" in service.http.delete(f"/tasks/{key}").text
    assert service.cli("sandbox", "save", key).returncode == 0
    eventually(lambda: changed(service, key) == ["from-editor"], describe=lambda: "The edit was never checkpointed.")
    (edited / "later").touch()
    service.post(f"/tasks/{key}/sandbox/stop")
    eventually(lambda: "later" in changed(service, key), describe=lambda: "The stop took no checkpoint.")
    assert is_empty(service, key) and app_in(service, key, "stopped")


def test_a_warm_agent_does_not_stay_in_a_sandbox_that_is_kept_for_its_app(fake_cli_service, tmp_path):
    service = fake_cli_service
    script = "import os, time\nwhile not os.path.exists(os.path.expanduser('~/go')): time.sleep(0.05)\nfinish()"
    key = run_fake_claude(service, script, project_with_app(service, tmp_path))
    service.wait_for(key, state="running")
    service.post(f"/tasks/{key}/app/start")
    app_in(service, key, "running")

    release(service, key, "go")
    service.wait_for(key, state="completed")
    app_in(service, key, "running")

    assert not [each for each in service.agent_processes(key) if "fake_claude" in " ".join(command_line(each))]
    service.post(f"/tasks/{key}/sandbox/stop")


def test_a_websocket_that_leads_nowhere_is_refused(shared_service):
    service, headers = shared_service, {"Authorization": f"Bearer {shared_service.token}"}

    for path in ("/nothing", "/mcp", "/api/v1/tasks", "/api/v1/imports", "/api/v1/tasks/TA-1/terminal?rows=0"):
        with pytest.raises(InvalidStatus) as refused:
            connect(f"ws://127.0.0.1:{service.port}{path}", proxy=None, additional_headers=headers).close()
        assert refused.value.response.status_code in (403, 404), path
    with terminal(service, "TA-999999") as shell:
        assert shell.state()["state"] == "refused"
