"""The real Codex CLI, against the scripted model."""

import shutil
import socket
import time
from datetime import datetime
from secrets import token_hex

import pytest

from tests.support.model_server import Cut, Gate, HttpError, Shell, Text, ToolCall, Usage
from tests.support.stage import LAUNCHED, folder, launches, reached, until
from tests.support.waiting import eventually

pytestmark = pytest.mark.usefixtures("codex")

KEY = "sk-made-up-for-codex"
TOO_LONG = HttpError(400, body={"error": {"code": "context_length_exceeded", "message": "Too long."}})


def run_codex(service, url, project=None, **task):
    account = service.post("/accounts", name=token_hex(4), kind="openai_api_key", secret=KEY, base_url=f"{url}/v1")
    project = project or service.project()
    agent = service.agent(project, provider="codex", model="gpt-5.5", account_id=account["id"])
    return service.task(project, agent, **task)["key"]


def follow_up(service, key, text, state="completed", **fields):
    turns = len(service.events(key, "prompt"))
    service.post(f"/tasks/{key}/follow-ups", text=text, **fields)
    eventually(lambda: len(service.events(key, "prompt")) > turns)
    return service.wait_for(key, state=state)


def stop_in_a_command(service, model, key):
    model.script(Shell(f"touch $HOME/begun; {until('never')}"))
    service.post(f"/tasks/{key}/follow-ups", text="Wait for ever")
    reached(service, key, "begun")
    service.post(f"/tasks/{key}/stop")
    service.wait_for(key, state="interrupted")


def test_a_turn_runs_commands_that_cannot_see_the_key(each_service, model):
    service = each_service
    cached = Usage(input=7, output=3, cache_read=50)
    model.script(Shell("env | cut -d= -f1 | grep STOKER_ > names; cat names; exit 3"), Text("All done.", cached))
    key = run_codex(service, model.container_url or model.url, effort="high")

    task = service.wait_for(key, state="completed")

    (call,), (result,) = service.events(key, "tool_call"), service.events(key, "tool_result")
    assert "STOKER_TASK" in result["text"] and "STOKER_CODEX" not in result["text"]
    assert result["data"] == {"id": call["data"]["id"], "failed": True}
    assert [event["text"] for event in service.events(key, "report")] == ["All done."]
    first = model.requests[0]
    assert (first.headers["authorization"], first.body["reasoning"]["effort"]) == (f"Bearer {KEY}", "high")
    assert first.mentions("a coding agent who works alone") == 1
    usage = task["usage"]
    assert (usage["input_tokens"], usage["output_tokens"], usage["cache_read_tokens"]) == (107, 23, 50)
    assert usage["cost_usd"] > 0


def test_the_newer_models_run_their_tools_as_code(each_service, model):
    """That takes a second program from the wheel, and Codex reports no error without it."""
    model.script(ToolCall("exec_command", {"cmd": "echo ran-$((6 * 7))"}))
    project = each_service.project()
    url = f"{model.container_url or model.url}/v1"
    account = each_service.post("/accounts", name="key", kind="openai_api_key", secret=KEY, base_url=url)
    key = each_service.task(project, each_service.agent(project, provider="codex", account_id=account["id"]))["key"]

    each_service.wait_for(key, state="completed")

    assert each_service.events(key, "tool_result")[0]["text"] == "ran-42\n"


def test_it_calls_nothing_but_its_model(shared_service, model):
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        variables = {"ALL_PROXY": f"http://127.0.0.1:{proxy.getsockname()[1]}", "NO_PROXY": "127.0.0.1"}
        key = run_codex(shared_service, model.url, shared_service.project(variables=variables))
        shared_service.wait_for(key, state="completed")
        follow_up(shared_service, key, "Once more")

        proxy.setblocking(False)
        with pytest.raises(BlockingIOError):
            proxy.accept()


def test_the_thread_and_its_count_go_on_from_the_transcript_alone(shared_service, model):
    service = shared_service
    key = run_codex(service, model.url)
    service.wait_for(key, state="completed")
    follow_up(service, key, "Second")
    stop_in_a_command(service, model, key)
    shutil.rmtree(folder(service, key) / "home")

    task = follow_up(service, key, "Third", model="gpt-5.4")

    assert len({request.headers["thread-id"] for request in model.requests}) == 1
    last = model.requests[-1]
    assert (last.mentions("Do the work"), last.mentions("Second"), last.body["model"]) == (1, 1, "gpt-5.4")
    # Codex counts a call only once its command has ended.
    assert task["usage"]["input_tokens"] == 100 * (len(model.requests) - 1)


def test_a_missing_thread_is_replaced_by_one_that_is_told_the_history(shared_service, model):
    service = shared_service
    model.script(Text("First answer."))
    key = run_codex(service, model.url)
    service.wait_for(key, state="completed")
    stop_in_a_command(service, model, key)
    shutil.rmtree(folder(service, key) / "transcript" / "codex")

    follow_up(service, key, "Go on")

    first, last = model.requests[0], model.requests[-1]
    assert first.headers["thread-id"] != last.headers["thread-id"]
    assert [last.mentions(text) for text in ("Do the work", "First answer.", "Go on", "works alone")] == [1] * 4


def test_a_thread_that_is_too_long_is_told_less_each_time_and_then_fails(shared_service, model):
    service, request = shared_service, "Now this: " + "x" * 7000
    model.script(Text("y" * 30_000))
    key = run_codex(service, model.url)
    service.wait_for(key, state="completed")
    model.default = TOO_LONG

    task = follow_up(service, key, request, state="failed")

    assert "too long for the model" in task["reason"]
    tries = model.requests[1:]
    assert [each.mentions(request) for each in tries] == [1, 1, 1]
    assert [each.mentions("y" * 1000) for each in tries] == [30, 8, 1]
    model.default = Text("Done.")
    follow_up(service, key, "Something shorter")


def test_a_changed_role_reaches_a_thread_that_has_begun(shared_service, model):
    key = run_codex(shared_service, model.url)
    agent_id = shared_service.wait_for(key, state="completed")["agent_id"]
    shared_service.call("PATCH", f"/agents/{agent_id}", json={"role": "Lighthouse keeper"})

    follow_up(shared_service, key, "Second")
    follow_up(shared_service, key, "Third")

    assert [each.mentions("Lighthouse keeper") for each in model.requests] == [0, 1, 1]


@pytest.mark.parametrize(
    ("fault", "kind"),
    [
        (HttpError(401), "sign_in"),
        (HttpError(400), "failed"),
        (HttpError(429), "overloaded"),
        (HttpError(429, {"retry-after": "600"}), "overloaded"),
        (HttpError(503, {"retry-after": "600"}), "overloaded"),
        (HttpError(500), "overloaded"),
        (HttpError(529), "overloaded"),
        (HttpError(429, body={"error": {"type": "insufficient_quota", "code": "insufficient_quota"}}), "usage_limit"),
        (Cut(), "overloaded"),
        (None, "overloaded"),
    ],
    ids=str,
)
def test_trouble_is_told_by_its_kind(shared_service, model, fault, kind):
    model.default = fault
    with socket.socket() as refusing:
        refusing.bind(("127.0.0.1", 0))
        key = run_codex(shared_service, model.url if fault else f"http://127.0.0.1:{refusing.getsockname()[1]}")

        shared_service.wait_for(key, state=("failed", "waiting", "paused"))

        assert shared_service.events(key, "error")[0]["data"] == {"kind": kind}
        shared_service.http.post(f"/tasks/{key}/stop")


def test_a_plans_limit_is_waited_out_until_its_reset(shared_service, model):
    reset = int(time.time()) + 3 * 86400
    window = {"used-percent": 100, "window-minutes": 10080, "reset-at": reset}
    headers = {f"x-codex-secondary-{name}": value for name, value in window.items()}
    model.script(HttpError(429, headers, {"error": {"type": "usage_limit_reached", "resets_at": reset}}))
    key = run_codex(shared_service, model.url)

    shared_service.wait_for_output(key, "usage limit")
    shared_service.wait_for(key, state="waiting")

    (account,) = (each for each in shared_service.items("/accounts") if each["base_url"] == f"{model.url}/v1")
    assert datetime.fromisoformat(account["limited_until"]).timestamp() == reset
    assert [(each["name"], each["used"]) for each in account["windows"]] == [("codex secondary", 1)]


def test_it_works_on_through_a_crash_of_the_service(service, model):
    model.script(gate := Gate(Shell("touch $HOME/ran")), Text("Finished."))
    key = run_codex(service, model.url)
    gate.wait_reached()
    service.kill()
    gate.release()
    reached(service, key, "ran")
    service.start()

    task = service.wait_for(key, state="completed")

    assert (len(model.requests), task["usage"]["input_tokens"]) == (2, 200)
    assert [event["text"] for event in service.events(key, "tool_call")] == ["shell"]


def test_the_operators_own_codex_is_resumed_when_it_dies(start_service, model, codex, tmp_path):
    program = tmp_path / "own-codex"
    program.write_text(f'#!/bin/sh\n{LAUNCHED}\nexec "{codex}" "$@"\n')
    program.chmod(0o755)
    service = start_service(codex_binary=program)
    model.script(Shell(f"touch $HOME/begun; {until('never')}"))
    key = run_codex(service, model.url)
    reached(service, key, "begun")

    eventually(lambda: [each for each in service.agent_processes(key) if each.name() == "codex"])[0].kill()

    service.wait_for(key, state="completed")
    assert (launches(service, key), model.requests[-1].mentions("may or may not have finished")) == (2, 1)
    assert len({request.headers["thread-id"] for request in model.requests}) == 1
