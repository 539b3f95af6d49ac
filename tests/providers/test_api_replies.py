"""The API providers, in each wire format: what they send, and what they make of every kind of reply."""

import json
import threading
from contextlib import closing

import pytest

from store.agent_tools_calls import FOR_AGENTS
from tests.providers import api_wire
from tests.providers.api_wire import Say, WireServer, follow_up, texts
from tests.support.stage import folder

server = api_wire.server


def test_calls_run_in_order_and_each_request_extends_the_last_on_one_connection(shared_service, server):
    calls = [("write", {"path": "a", "content": "one"}), ("shell", {"command": "cat a; env"})]
    server.script(Say("Looking.", calls, thought="sealed-thought"), Say("Half \ud83d\ude00 \ud83d"))
    key = server.start(shared_service, {"effort": "high"})
    shared_service.wait_for(key, state="completed")

    task = follow_up(shared_service, key, "And more")

    assert texts(shared_service, key, "message") == ["Looking.", "Half 😀 \ufffd", "Done."]
    shown = texts(shared_service, key, "tool_result")[1]
    assert shown.startswith("one") and "STOKER_TASK=" in shown
    first, second, third = server.requests
    assert not third.mentions("sk-made-up-key") and "sk-made-up-key" in str(third.headers)
    assert (third.mentions("sealed-thought"), third.mentions("And more")) == (1, 1)
    for earlier, later in ((first, second), (second, third)):
        assert later.conversation[: len(earlier.conversation)] == earlier.conversation
        assert later.body | {"messages": 0, "input": 0} == earlier.body | {"messages": 0, "input": 0}
    expected = {
        "messages": {"output_config": {"effort": "high"}, "cache_control": {"type": "ephemeral"}},
        "responses": {"reasoning": {"effort": "high"}, "store": False},
        "chat": {"reasoning_effort": "high"},
    }
    assert first.body.items() >= expected[server.wire].items()
    assert ("prompt_cache_key" in first.body) == (server.wire == "responses")
    usage = task["usage"]
    assert (usage["input_tokens"], usage["cache_read_tokens"], usage["output_tokens"]) == (300, 120, 60)
    assert usage["cost_usd"] > 0
    assert (server.connections, len(server.missed)) == (1, server.wire == "chat")


@pytest.mark.parametrize("change", ["model", "account"])
def test_reasoning_goes_back_only_to_the_model_and_account_that_made_it(shared_service, server, change):
    server.script(Say("Looking.", [("shell", {"command": "echo found"})], thought="sealed-thought"))
    key = server.start(shared_service)
    shared_service.wait_for(key, state="completed")

    changed = {"model": "another"} if change == "model" else {"account_id": server.account(shared_service, "sk-other")}
    shared_service.call("PATCH", f"/tasks/{key}", json=changed)
    follow_up(shared_service, key, "Again")

    last = server.requests[-1]
    assert [last.mentions(text) for text in ("sealed-thought", "fc_1", "Looking.", "echo found")] == [0, 0, 1, 1]


def test_cut_empty_and_malformed_replies_are_asked_for_again_and_run_nothing(shared_service, server):
    server.script(
        Say("First half", stop="cut"),
        Say(calls=[("shell", '{"command": "touch made')], stop="cut"),
        Say(calls=[("shell", "[1]"), ("shell", {"command": "ls"})]),
        Say(),
    )
    key = server.start(shared_service)

    shared_service.wait_for(key, state="completed")

    cut, listed, listing = texts(shared_service, key, "tool_result")
    assert "not a whole JSON object" in cut and cut == listed and not listing
    last = server.requests[-1]
    assert [last.mentions(text) for text in ("First half", "reply was cut off", "reply was empty")] == [1, 1, 1]
    assert not last.mentions("touch made")


def test_a_model_that_only_gives_empty_replies_fails_the_turn(shared_service, server):
    server.default = Say()
    key = server.start(shared_service)

    shared_service.wait_for(key, state="failed")

    assert "empty" in texts(shared_service, key, "error")[0] and len(server.requests) == 3


def test_a_refusal_fails_the_turn_and_its_calls_never_run(shared_service, server):
    server.script(Say("No.", [("shell", {"command": "touch made"})], stop="refused"))
    key = server.start(shared_service)
    shared_service.wait_for(key, state="failed")

    assert "refused" in texts(shared_service, key, "error")[0]
    assert follow_up(shared_service, key, "Something else")["state"] == "completed"
    assert not texts(shared_service, key, "tool_result") and not server.requests[-1].mentions("touch made")


@pytest.mark.parametrize(("model", "sent"), [("home-made", 140), (None, None)])
def test_an_unknown_price_or_count_makes_the_cost_unknown(shared_service, server, model, sent):
    server.script(Say("Done.", sent=sent))

    task = shared_service.wait_for(server.start(shared_service, {"model": model}), state="completed")

    assert task["usage"]["cost_usd"] is None


def test_a_redirect_keeps_what_was_said_and_counted_so_far(shared_service, server):
    heard = threading.Event()

    def stream_on():
        # More than the sockets can hold, so the text before it has been read.
        yield from [{"type": "ping", "padding": "x" * 100_000}] * 400
        heard.set()
        server.closed.wait()

    server.script(Say("I was about to", then=stream_on))
    key = server.start(shared_service)
    assert heard.wait(60)

    shared_service.post(f"/tasks/{key}/redirect", text="Do this instead")

    task = shared_service.wait_for(key, state="completed")
    assert texts(shared_service, key, "message") == ["I was about to", "Done."]
    assert [server.requests[-1].mentions(text) for text in ("I was about to", "Do this instead")] == [1, 1]
    # Only Anthropic counts before the end.
    assert task["usage"]["input_tokens"] == (200 if server.wire == "messages" else 100)


@pytest.mark.parametrize("server", ["messages", "responses"], indirect=True)
def test_a_streaming_reply_is_a_sign_of_life(shared_service, server):
    def pings_then_an_error():
        for _ in range(50):
            server.closed.wait(0.1)
            yield {"type": "ping"}
        yield {"type": "error", "error": {"message": "Heard to the end."}}

    # The SDK loads in this turn, which under load may take longer than the stall limit.
    shared_service.wait_for(server.start(shared_service), state="completed")
    server.script(Say(then=pings_then_an_error))
    key = server.start(shared_service, stall_limit_seconds=3)

    shared_service.wait_for_output(key, "Heard to the end.")


def test_only_the_permitted_tools_are_offered_or_run(shared_service, server):
    server.script(Say(calls=[("shell", {"command": "touch made"})]))
    key = server.start(shared_service, permissions={"shell": False, "write": False})

    shared_service.wait_for(key, state="completed")

    assert [tool.get("function", tool)["name"] for tool in server.requests[0].body["tools"]] == ["read", *FOR_AGENTS]
    assert texts(shared_service, key, "tool_result") == [
        f"You have no such tool. Your tools are: read, {', '.join(FOR_AGENTS)}."
    ]


def test_nothing_in_a_request_comes_from_the_environment_of_the_service(make_service):
    service = make_service()
    names = "API_KEY", "AUTH_TOKEN", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "PROFILE", "BASE_URL"
    for sdk in ("ANTHROPIC", "OPENAI"):
        service.environment |= {f"{sdk}_{name}": "ambient" for name in names}
        service.environment[f"{sdk}_CUSTOM_HEADERS"] = "X-Extra: ambient\nAuthorization: ambient\nX-Api-Key: ambient"
    service.start()

    for wire in api_wire.PATHS:
        with closing(WireServer(wire)) as started:
            started.script(Say(calls=[("shell", {"command": "true"})], headers={"set-cookie": "from=ambient"}))
            service.wait_for(started.start(service), state="completed")

            headers = json.dumps(started.requests[-1].headers)
            assert "ambient" not in headers and "sk-made-up-key" in headers


@pytest.mark.parametrize("server", ["messages"], indirect=True)
def test_without_a_shell_the_file_tools_keep_their_bounds_in_a_container(docker_service, server):
    paths = "a/b", "/task-output/summary.md", "/tmp/file", "/workspace/.git/config"
    server.script(Say(calls=[("write", {"path": path, "content": "x"}) for path in paths]))
    key = server.start(docker_service, permissions={"shell": False})

    docker_service.wait_for(key, state="completed")

    assert [event["data"]["failed"] for event in docker_service.events(key, "tool_result")] == [
        False,
        False,
        True,
        True,
    ]
    assert (folder(docker_service, key) / "workspace/a/b").read_text() == "x"
