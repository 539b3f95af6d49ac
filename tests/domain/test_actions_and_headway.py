from datetime import UTC, datetime

from domain import lifecycle
from domain.actions import refusals
from domain.events import Event, EventType
from domain.headway import Headway, advance
from domain.status import Pauser, Status

NOW = datetime(2030, 1, 1, tzinfo=UTC)


def allowed(status, *, changed=False):
    controls = {"start", "stop", "interrupt", "pause", "resume", "approve", "land"}
    return {
        action for action, refusal in refusals(status, None, changed=changed, has_run=True).items() if not refusal
    } & controls


def test_each_state_offers_its_own_controls():
    queued = lifecycle.start(Status())
    running = lifecycle.admit(queued, lifecycle.Admission(), NOW)
    assert allowed(Status()) == {"start"}
    assert allowed(Status(), changed=True) == {"start", "land"}
    assert allowed(running, changed=True) == {"stop", "interrupt", "pause"}
    assert allowed(lifecycle.pause(running, Pauser.PERSON)) == {"stop", "interrupt", "resume"}
    assert "resume" not in allowed(lifecycle.pause(running, Pauser.EVERYTHING))
    assert "approve" in allowed(lifecycle.admit(queued, lifecycle.Admission(needs_approval=True), NOW))
    assert (
        refusals(running, None, changed=False, has_run=True)["start"] == "The task has already started, and is running."
    )


def test_headway_counts_tool_calls_and_names_the_latest_until_the_agent_speaks():
    call = Event(EventType.TOOL_CALL, "shell", {"input": {"timeout": 5, "command": "make\n  test"}})
    working = advance(Headway(NOW, 0, None), [call, call, Event(EventType.TOOL_RESULT, "ok")])
    assert working == Headway(NOW, 2, "shell make test")
    assert advance(working, [Event(EventType.MESSAGE, "They pass.")]) == Headway(NOW, 2, None)
