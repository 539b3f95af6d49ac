from datetime import UTC, datetime, timedelta

import pytest

from domain.status import Column, Pauser, State, Status
from domain.team import standing

NOW = datetime(2030, 1, 1, tzinfo=UTC)
FAILED = Status(phase=State.FAILED, cause="It broke.")


def under_way(phase, **fields):
    return Status(Column.IN_PROGRESS, phase, **fields)


RUNNING = under_way(State.RUNNING, turn_open=True)
REFUSED = under_way(State.QUEUED, pausers=frozenset({Pauser.ACCOUNT}))
UNAPPROVED = under_way(State.AWAITING_APPROVAL)


@pytest.mark.parametrize(
    ("tasks", "state"),
    [
        ([], "idle"),
        ([UNAPPROVED, REFUSED, RUNNING], "working"),
        ([UNAPPROVED, REFUSED], "error"),
        ([UNAPPROVED], "waiting"),
        ([under_way(State.RUNNING, turn_open=True, pausers=frozenset({Pauser.PERSON}))], "waiting"),
        ([under_way(State.WAITING, asking=True)], "waiting"),
        ([under_way(State.WAITING, blocked_by=(3,)), under_way(State.INTERRUPTED)], "idle"),
    ],
)
def test_an_agent_has_the_state_of_its_most_telling_task(tasks, state):
    assert standing(tasks, None, NOW).state == state


def test_a_failure_shows_for_45_seconds_unless_the_agent_is_at_work_again():
    shown = standing([], (FAILED, NOW), NOW + timedelta(seconds=44))

    assert (shown.state, shown.reason, shown.until) == ("error", FAILED.reason, NOW + timedelta(seconds=45))
    assert standing([], (FAILED, NOW), shown.until).state == "idle"
    assert standing([RUNNING], (FAILED, NOW), NOW).state == "working"
