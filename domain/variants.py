"""Several attempts at one piece of work, and how a judge ranks them."""

from dataclasses import dataclass
from enum import StrEnum


class Pick(StrEnum):
    WINNER = "winner"
    LOSER = "loser"


class JudgmentState(StrEnum):
    # Until every variant has finished.
    WAITING = "waiting"
    JUDGING = "judging"
    DONE = "done"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Entrant:
    """A variant as a judge saw it."""

    task_id: int
    checkpoint: str | None
    reason: str = ""
