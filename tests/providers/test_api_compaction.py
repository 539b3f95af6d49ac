"""A conversation that outgrows its model."""

import json
import threading
from contextlib import closing

from hypothesis import given, strategies

from activities.agents import anthropic_api, openai_chat, openai_responses
from activities.agents.compaction import abridged
from activities.agents.conversation import Conversation, Entry
from tests.providers import api_wire
from tests.providers.api_wire import Say, WireServer, follow_up, texts
from tests.support.model_steps import HttpError

server = api_wire.server

TOO_LONG = {
    "messages": {"type": "invalid_request_error", "message": "prompt is too long: 9 tokens > 8 maximum"},
    "responses": {"code": "context_length_exceeded", "message": "No."},
    "chat": {"code": 400, "type": "BadRequestError", "message": "This model's maximum context length is 8 tokens."},
}
ENTRIES = strategies.lists(
    strategies.builds(Entry, role=strategies.sampled_from(["user", "assistant", "tool"]), text=strategies.text()),
    min_size=1,
)


def compactions(service, key):
    return [event for event in service.events(key, "warning") if event["data"]["kind"] == "compaction"]


def with_room_for(server, size):
    def answer(request):
        if len(json.dumps(request.conversation)) > size:
            return HttpError(400, body={"error": TOO_LONG[server.wire]})
        return Say("The gist." if request.mentions("<record>") else "Done.")

    return answer


def test_a_nearly_full_window_is_compacted_before_the_next_request_and_paid_for(shared_service, server):
    server.script(Say(calls=[("shell", {"command": "echo old-$((6*7))"})], sent=900_000), Say("The gist."))
    key = server.start(shared_service, {"title": "Mend the till"})
    shared_service.wait_for(key, state="completed")

    task = follow_up(shared_service, key, "More")

    _, summarising, _, last = server.requests
    assert summarising.mentions("old-42") and "tools" not in summarising.body
    assert [last.mentions(text) for text in ("The gist.", "Mend the till", "old-42")] == [1, 1, 0]
    assert [event["data"]["summary"] for event in compactions(shared_service, key)] == ["The gist."]
    assert texts(shared_service, key, "message") == ["Done.", "Done."] and task["usage"]["output_tokens"] == 80


def test_a_refusal_for_length_is_compacted_even_if_the_record_is_too_long_as_well(shared_service, server):
    server.script(Say(calls=[("shell", {"command": "seq 20000"})]))
    server.default = with_room_for(server, 10_000)
    key = server.start(shared_service, {"title": "Mend the till"})

    shared_service.wait_for(key, state="completed")

    assert sum(request.mentions("<record>") for request in server.requests) > 1
    assert server.requests[-2].mentions("Mend the till") and server.requests[-1].mentions("The gist.")


def test_a_prompt_that_can_never_fit_fails_and_the_task_can_go_on(shared_service, server):
    server.default = with_room_for(server, 10_000)
    key = server.start(shared_service, {"description": "word " * 10_000})
    shared_service.wait_for(key, state="failed")

    assert "too long for the model" in texts(shared_service, key, "error")[0] and len(server.requests) == 1
    assert follow_up(shared_service, key, "Just the start of it")["state"] == "completed"


def test_a_crash_during_or_after_compaction_repeats_only_the_request_in_flight(service):
    with closing(WireServer("messages")) as server:
        reached = threading.Semaphore(0)

        def hang(_):
            reached.release()
            server.closed.wait()
            return Say()

        work = Say(calls=[("shell", {"command": "echo old-$((6*7))"})], sent=900_000)
        server.script(work, hang, Say("The gist."), hang)
        key = server.start(service)
        for _ in range(2):
            assert reached.acquire(timeout=90)
            service.restart()

        task = service.wait_for(key, state="completed")

        _, summarising, summarising_again, going_on, going_on_again = server.requests
        assert summarising.body == summarising_again.body and going_on.body == going_on_again.body
        assert len(compactions(service, key)) == 1 and task["usage"]["output_tokens"] == 60


def test_an_abridged_record_loses_output_before_instructions():
    entries = [Entry(role="tool", text="x" * 50_000)] * 10
    entries.insert(5, Entry(role="user", text="Never touch the schema. " * 50))

    record = abridged(entries, 10_000)

    assert len(record) < 10_100 and entries[5].text in record


@given(ENTRIES, strategies.sampled_from([anthropic_api.render, openai_responses.render, openai_chat.render]))
def test_a_conversation_encoded_as_it_grows_equals_one_encoded_at_once(entries, render):
    growing = Conversation()
    for entry in entries:
        growing.entries.append(entry)
        encoded = growing.encoded("origin", render)

    assert encoded == Conversation(entries).encoded("origin", render)
