"""What an agent is doing, as its tasks tell it."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from domain.status import Pauser, State, Status

ERROR_SHOWN = timedelta(seconds=45)


class AgentState(StrEnum):
    """Of an agent with several tasks, the first that applies."""

    WORKING = "working"
    ERROR = "error"
    WAITING = "waiting"
    IDLE = "idle"


@dataclass(frozen=True, slots=True)
class Standing:
    state: AgentState
    reason: str | None = None
    until: datetime | None = None


def state_in(status: Status) -> AgentState:
    """What one task makes of its agent."""
    if Pauser.ACCOUNT in status.pausers:
        return AgentState.ERROR
    if status.turn_open and status.state is not State.PAUSED:
        return AgentState.WORKING
    return AgentState.WAITING if status.occupies_agent or status.asking else AgentState.IDLE


def precedence(status: Status) -> int:
    return [*AgentState].index(state_in(status))


def standing(in_progress: Sequence[Status], last: tuple[Status, datetime] | None, now: datetime) -> Standing:
    """`last` is the task of the turn that ended last, and when that was."""
    first = min(in_progress, key=precedence, default=None)
    if first and (state := state_in(first)) is not AgentState.IDLE:
        return Standing(state, first.reason)
    if last and last[0].state is State.FAILED and now < (until := last[1] + ERROR_SHOWN):
        return Standing(AgentState.ERROR, last[0].reason, until)
    return Standing(AgentState.IDLE)
