"""A real ACP agent, against the scripted model."""

import shlex
import shutil
import sys
import time
from datetime import datetime
from pathlib import Path

import pytest

from tests.providers.test_codex import follow_up, stop_in_a_command
from tests.support.model_server import HttpError, Shell, Text
from tests.support.stage import LAUNCHED, folder, launches

AGENT = shlex.join([sys.executable, str(Path(__file__).parents[1] / "support" / "acp_agent.py")])
SECRET = "made-up-key-for-the-acp-agent"


def run_acp(service, model, variables=None, **task):
    project = service.project(variables={"ACP_MODEL_URL": model.url, **(variables or {})})
    service.call("PUT", f"/projects/{project['id']}/secrets/ACP_MODEL_KEY", json={"value": SECRET})
    agent = service.agent(project, f"{LAUNCHED}; exec {AGENT}", provider="acp")
    return service.task(project, agent, **task)["key"]


def texts(service, key, kind):
    return [event["text"] for event in service.events(key, kind)]


def test_a_turn_becomes_whole_events(shared_service, model):
    service = shared_service
    model.script(Shell("echo hello"), Text(f"The key is {SECRET}, I see."))
    key = run_acp(service, model, effort="high")

    task = service.wait_for(key, state="completed")

    (message,) = texts(service, key, "message")
    assert message.startswith("The key is ") and message.endswith(", I see.") and "made-up" not in message
    assert texts(service, key, "report") == [message]
    assert service.events(key, "tool_call")[0]["data"]["input"] == {"command": "echo hello"}
    assert texts(service, key, "tool_result") == ["hello\n"]
    assert "The test agent has started." in texts(service, key, "log")
    first = model.requests[0]
    assert (first.headers["x-api-key"], first.body["output_config"]) == (SECRET, {"effort": "high"})
    assert (task["usage"]["input_tokens"], task["usage"]["output_tokens"]) == (200, 40)
    assert task["usage"]["cost_usd"] > 0


def test_the_process_is_kept_until_the_model_changes(shared_service, model):
    key = run_acp(shared_service, model)
    shared_service.wait_for(key, state="completed")
    follow_up(shared_service, key, "Second")
    assert launches(shared_service, key) == 1

    follow_up(shared_service, key, "Third", model="claude-haiku-4-5")

    assert (launches(shared_service, key), model.requests[-1].body["model"]) == (2, "claude-haiku-4-5")


@pytest.mark.parametrize("session", ["loaded", "missing", "not offered"])
def test_a_new_process_knows_the_conversation_and_repeats_no_event(shared_service, model, session):
    service = shared_service
    model.script(Text("First answer."))
    key = run_acp(service, model, {"ACP_NO_LOAD": "1"} if session == "not offered" else {})
    service.wait_for(key, state="completed")
    stop_in_a_command(service, model, key)
    if session == "missing":
        shutil.rmtree(folder(service, key) / "home" / "acp-sessions")

    follow_up(service, key, "Go on")

    last = model.requests[-1]
    assert [last.mentions(text) for text in ("Do the work", "First answer.", "Go on", "works alone")] == [1] * 4
    assert last.mentions("began in an earlier session") == (session != "loaded")
    assert texts(service, key, "message") == ["First answer.", "Done."]
    assert len(service.events(key, "tool_call")) == 1


@pytest.mark.parametrize(
    ("fault", "state", "said"),
    [
        (HttpError(401), "failed", "secret of the project"),
        (HttpError(400), "failed", "Scripted error 400"),
        (HttpError(529), "waiting", "Overloaded"),
    ],
)
def test_trouble_is_told_by_its_code(shared_service, model, fault, state, said):
    model.default = fault
    key = run_acp(shared_service, model)

    shared_service.wait_for(key, state=state)

    assert said in texts(shared_service, key, "error")[0]
    shared_service.http.post(f"/tasks/{key}/stop")


def test_a_spent_quota_is_waited_out_until_its_reset(shared_service, model):
    model.default, began = HttpError(429, {"retry-after": "86400"}), time.time()
    key = run_acp(shared_service, model)

    task = shared_service.wait_for(key, state="waiting")

    assert datetime.fromisoformat(task["waiting_until"]).timestamp() >= began + 86400


def test_a_turn_that_carries_on_in_a_new_session_has_the_whole_request(start_service, model):
    service, request = start_service(backoff_seconds=0.05), "Begin. " + "x" * 40_000 + " End."
    model.script(HttpError(529), HttpError(529))
    key = run_acp(service, model, {"ACP_NO_LOAD": "1"}, description=request)

    service.wait_for(key, state="completed")

    assert [each.mentions(request) for each in model.requests] == [1, 1, 1]
