"""ACP agents that are held at a step, or that do what the test agent never does. Each is a few lines of Python."""

import json
import shlex
import sys
from textwrap import dedent

import pytest
from sqlmodel import SQLModel

from tests.providers.test_acp import texts
from tests.providers.test_codex import follow_up
from tests.support.stage import home_file, reached, release
from tests.support.waiting import eventually
from tests.team.personal import in_store

PRELUDE = """
import json, os, sys, time
from pathlib import Path

def send(**message):
    print(json.dumps({"jsonrpc": "2.0", **message}), flush=True)

def take():
    line = input()
    with open(Path.home() / "heard", "a") as heard:
        print(line, file=heard)
    return json.loads(line)

def hold(name):
    (Path.home() / f"at-{name}").touch()
    while not (Path.home() / name).exists():
        time.sleep(0.02)

def update(kind, **fields):
    send(method="session/update", params={"sessionId": "s", "update": {"sessionUpdate": kind, **fields}})

def say(text, **fields):
    update("agent_message_chunk", content={"type": "text", "text": text}, **fields)

def codex_is(status):
    update("session_info_update", _meta={"codex": {"threadStatus": {"type": status}}})

def shake_hands(**capabilities):
    send(id=take()["id"], result={"protocolVersion": 1, "agentCapabilities": capabilities})
    send(id=take()["id"], result={"sessionId": "s"})
    return take()

def end(prompt, reason="end_turn"):
    send(id=prompt["id"], result={"stopReason": reason})
"""


def run(service, script, project=None, **task):
    project = project or service.project()
    command = shlex.join([sys.executable, "-c", PRELUDE + dedent(script)])
    return service.task(project, service.agent(project, command, provider="acp"), **task)["key"]


def heard(service, key):
    return [json.loads(line) for line in home_file(service, key, "heard").read_text().splitlines()]


def test_crashes_in_the_handshake_and_in_a_message_lose_and_repeat_nothing(service):
    project = service.project()
    service.call("PUT", f"/projects/{project['id']}/secrets/WORD", json={"value": "firsthalf-secondhalf"})
    script = """
        request = take(); hold("greeting"); send(id=request["id"], result={"protocolVersion": 1})
        request = take(); hold("session"); send(id=request["id"], result={"sessionId": "s"})
        prompt = take()
        say("It is " + os.environ["WORD"][:9]); print("half is said", flush=True)
        hold("message")
        say(os.environ["WORD"][9:] + ", truly."); end(prompt); take()
    """
    key = run(service, script, project)

    for step in ("greeting", "session", "message"):
        reached(service, key, f"at-{step}")
        if step == "message":
            service.wait_for_output(key, "half is said")
        service.kill()
        release(service, key, step)
        service.start()

    service.wait_for(key, state="completed")
    assert [each["method"] for each in heard(service, key)] == ["initialize", "session/new", "session/prompt"]
    (message,) = texts(service, key, "message")
    assert message.startswith("It is ") and message.endswith(", truly.") and "half" not in message
    tables = SQLModel.metadata.sorted_tables
    rows = in_store(service, lambda tx: [tx.connection().execute(table.select()).all() for table in tables])
    assert "truly" in (stored := str([tuple(row) for table in rows for row in table]))
    assert "firsthalf" not in stored


def test_a_stop_keeps_half_a_message(shared_service):
    key = run(shared_service, "shake_hands(); say('Half a'); say(' thought'); hold('stop')")
    reached(shared_service, key, "at-stop")

    shared_service.post(f"/tasks/{key}/stop")

    shared_service.wait_for(key, state="interrupted")
    assert texts(shared_service, key, "message") == ["Half a thought"]


def test_a_prompt_stopped_in_the_handshake_is_sent_by_the_next_turn(shared_service):
    key = run(shared_service, "hold('start'); end(shake_hands()); take()", description="The real request")
    reached(shared_service, key, "at-start")
    shared_service.post(f"/tasks/{key}/stop")
    shared_service.wait_for(key, state="interrupted")
    release(shared_service, key, "start")

    follow_up(shared_service, key, "Go on")

    prompt = heard(shared_service, key)[-1]["params"]["prompt"][0]["text"]
    assert prompt.count("The real request") == 1 and "earlier session" not in prompt


def test_noise_and_unknown_requests_do_no_harm(shared_service):
    script = """
        prompt = shake_hands(sessionCapabilities={"systemPrompt": {}})
        print(json.dumps({"id": prompt["id"], "result": {"stopReason": "refusal"}}), file=sys.stderr, flush=True)
        print("no line end", end="", file=sys.stderr, flush=True)
        print("[" * 100000, flush=True); update("from_the_future"); send(id=[], result=1)
        send(id=0, method="terminal/create", params={}); take()
        send(id=1, method="session/request_permission", params={}); take()
        say("one \\ud83d", messageId="a"); say("\\ude00", messageId="a"); say("two", messageId="b")
        update("tool_call", toolCallId="t", title="Read", rawInput={"n": float("nan")})
        output = {"type": "content", "content": {"type": "text", "text": "x"}}
        update("tool_call_update", toolCallId="t", content=[output])
        update("tool_call_update", toolCallId="t", status="completed")
        end(prompt); take()
    """
    key = run(shared_service, script)

    shared_service.wait_for(key, state="completed")

    _, opening, prompt, *answers = heard(shared_service, key)
    assert "works alone" in opening["params"]["systemPrompt"]["content"][0]["text"]
    assert prompt["params"]["prompt"] == [{"type": "text", "text": "Do the work"}]
    assert [(each["id"], each["error"]["code"]) for each in answers] == [(0, -32601), (1, -32602)]
    assert texts(shared_service, key, "message") == ["one \N{GRINNING FACE}", "two"]
    assert texts(shared_service, key, "tool_result") == ["x"]


def test_running_totals_are_counted_once_and_the_agents_own_cost_wins(shared_service):
    script = """
        prompt, calls = shake_hands(), 0
        while calls := calls + 1:
            total = {"totalTokens": 100 * calls, "outputTokens": 10 * calls}
            update("usage_update", used=1, size=9, cumulativeUsage=total)
            update("token_usage", usage={"totalTokens": 100, "outputTokens": 10})
            update("usage_update", used=1, size=9, cost={"amount": 0.25 * calls, "currency": "USD"})
            end(prompt); prompt = take()
    """
    key = run(shared_service, script)
    shared_service.wait_for(key, state="completed")

    usage = follow_up(shared_service, key, "Again")["usage"]

    assert (usage["input_tokens"], usage["output_tokens"], usage["cost_usd"]) == (180, 20, 0.5)


@pytest.mark.parametrize("reports_calls_too", [False, True])
def test_tokens_in_the_prompts_answer_count_once_at_the_price_of_the_sessions_model(shared_service, reports_calls_too):
    script = f"""
        send(id=take()["id"], result={{"protocolVersion": 1}})
        option = dict(id="m", name="m", type="select", category="model", currentValue="gpt-5.5", options=[])
        send(id=take()["id"], result={{"sessionId": "s", "configOptions": [option]}})
        used = dict(totalTokens=4200, inputTokens=1000, cachedReadTokens=3000, outputTokens=200)
        while prompt := take():
            if {reports_calls_too}:
                update("token_usage", usage=used)
            send(id=prompt["id"], result=dict(stopReason="end_turn", usage=used))
    """
    key = run(shared_service, script)
    shared_service.wait_for(key, state="completed")

    usage = follow_up(shared_service, key, "Again")["usage"]

    assert (usage["input_tokens"], usage["output_tokens"], usage["cache_read_tokens"]) == (2000, 400, 6000)
    assert usage["cost_usd"] == pytest.approx((2000 * 5 + 400 * 30 + 6000 * 0.5) / 1e6)


def test_a_call_is_shown_once_with_its_whole_input_as_soon_as_that_has_come(service):
    script = """
        prompt = shake_hands()
        for call in ("streamed", "started", "asked", "dropped"):
            update("tool_call", toolCallId=call, title="bash", status="pending", rawInput={"cwd": "/"})
        say("Ready."); update("tool_call", toolCallId="plain", title="read", rawInput={"path": "a"})
        hold("crash")
        update("tool_call_update", toolCallId="streamed", rawInput={"command": "ls"})
        update("tool_call_update", toolCallId="streamed", status="in_progress", rawInput={"command": "ls"})
        update("tool_call_update", toolCallId="started", status="in_progress")
        call = {"toolCallId": "asked", "rawInput": {"command": "rm a"}}
        send(id=1, method="session/request_permission", params={"sessionId": "s", "toolCall": call, "options": []})
        hold("end"); end(prompt); take(); take()
    """
    key = run(service, script)

    def calls():
        return [(event["data"]["id"], event["data"]["input"]) for event in service.events(key, "tool_call")]

    eventually(calls)
    service.restart()
    release(service, key, "crash")
    running = [("plain", {"path": "a"}), ("streamed", {"command": "ls"}), ("started", {"cwd": "/"})]
    running.append(("asked", {"command": "rm a"}))
    eventually(lambda: calls() == running)
    release(service, key, "end")

    service.wait_for(key, state="completed")
    assert calls() == [*running, ("dropped", {"cwd": "/"})]


@pytest.mark.parametrize("extension", ["terminal_output", "terminal_output_delta"])
def test_a_terminals_output_is_the_calls_result(shared_service, extension):
    script = f"""
        prompt, terminal = shake_hands(), [dict(type="terminal", terminalId="t")]
        update("tool_call", toolCallId="t", title="sh", status="in_progress", content=terminal)
        update("tool_call_update", toolCallId="t", _meta=dict({extension}=dict(data="one ")))
        last = dict(status="completed", content=terminal, _meta=dict({extension}=dict(data="two")))
        update("tool_call_update", toolCallId="t", **last)
        end(prompt); take()
    """
    key = run(shared_service, script)

    shared_service.wait_for(key, state="completed")

    assert texts(shared_service, key, "tool_result") == ["one two"]


def test_an_error_that_codex_has_got_over_does_not_fail_the_turn(shared_service):
    key = run(shared_service, "p = shake_hands(); codex_is('systemError'); codex_is('idle'); end(p); take()")

    assert shared_service.wait_for(key, state=("completed", "failed"))["state"] == "completed"


def test_claude_code_behind_its_adapter_is_told_to_save_a_prompt_at_once(shared_service):
    key = run(shared_service, "p = shake_hands(); say(os.environ['CLAUDE_CODE_EAGER_FLUSH']); end(p); take()")

    shared_service.wait_for(key, state="completed")

    assert texts(shared_service, key, "message") == ["1"]


@pytest.mark.parametrize(("kind", "trouble"), [("rate_limit", "overloaded"), ("authentication_failed", "sign_in")])
def test_trouble_is_told_by_the_kind_that_claude_codes_adapter_gives(shared_service, kind, trouble):
    script = f"send(id=shake_hands()['id'], error=dict(code=-32603, data=dict(errorKind='{kind}'))); take()"
    key = run(shared_service, script)

    errors = eventually(lambda: shared_service.events(key, "error"))

    shared_service.call("DELETE", f"/tasks/{key}?force=true")
    assert errors[0]["data"]["kind"] == trouble


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("end(shake_hands(), 'refusal'); take()", "its model refused"),
        ("p = shake_hands(); codex_is('systemError'); say('No such model'); end(p); take()", "failed: No such model"),
        ("end(shake_hands(), 'bored'); take()", "out of protocol"),
        ("send(id=take()['id'], result={'protocolVersion': 7}); take()", "version 7"),
        ("os.system('sleep 600 &'); sys.exit(3)", "exit status 3"),
        ("p = shake_hands(); say('a'); send(id=p['id'], error={'code': -32002}); take()", "keeps losing"),
    ],
)
def test_an_agent_that_cannot_work_fails_with_the_cause(shared_service, script, cause):
    assert cause in shared_service.wait_for(run(shared_service, script), state="failed")["reason"]


def test_an_agent_in_a_container_writes_to_a_pipe(shared_docker_service):
    script = r"""
        answer() { read -r line; echo "${line%%, \"method\"*}, \"result\": $1}"; }
        [ -p /dev/stdout ] || exit 9
        answer '{"protocolVersion": 1}'; answer '{"sessionId": "s"}'; answer '{"stopReason": "end_turn"}'; read -r _
    """
    project = shared_docker_service.project()
    key = shared_docker_service.task(project, shared_docker_service.agent(project, script, provider="acp"))["key"]

    assert shared_docker_service.wait_for(key, state=("completed", "failed"))["state"] == "completed"
