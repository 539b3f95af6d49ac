"""The commands that are stored for a task. Each is announced to its workflow by the signal of the same name."""

from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum


class CommandKind(StrEnum):
    START = "start"
    STOP = "stop"
    INTERRUPT = "interrupt"
    REDIRECT = "redirect"
    PAUSE = "pause"
    RESUME = "resume"
    APPROVE = "approve"
    REJECT = "reject"
    QUEUE_CHANGED = "queue_changed"
    DELETE = "delete"
    # Something that the task was waiting for may now be there.
    WAKE = "wake"
    # It has left its worker, so nothing that was asked of that one is waited for.
    MOVED = "moved"


@dataclass(frozen=True, slots=True)
class Notice:
    """A committed command that its workflow has yet to hear of."""

    task_id: int
    project_id: str
    number: int
    kind: CommandKind
    # The `traceparent` of what caused it.
    trace: str | None = None


class Errand(StrEnum):
    """The workflows other than a task's own. The value is the workflow's type, and the start of its id."""

    FOLLOW_UP = "follow-up"
    LAND = "land"
    PULL_REQUESTS = "pull-requests"
    AUTOPILOT = "autopilot"
    PLAN = "plan"
    REVIEW = "review"
    SNOOZE = "snooze"
    HANDOFF = "handoff"
    JUDGE = "judge"
    DELIVER = "deliver"


@dataclass(frozen=True, slots=True)
class Wakeup:
    """Something that an errand's workflow looks after has changed. It reads what from SQL."""

    errand: Errand
    subject: str = ""
    task_id: int | None = None
    # Set for a new errand that has nothing to do until then.
    delay: timedelta | None = None
    trace: str | None = None
