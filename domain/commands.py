"""The commands that are stored for a task. Each is announced to its workflow by the signal of the same name."""

from dataclasses import dataclass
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


@dataclass(frozen=True, slots=True)
class Notice:
    """A committed command that its workflow has yet to hear of."""

    task_id: int
    project_id: str
    number: int
    kind: CommandKind
