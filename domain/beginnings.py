"""What a task may be given to begin with: files, and a conversation that took place elsewhere."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from domain.events import EventType
from domain.outcomes import Outcome
from domain.workspace import Base, Change


@dataclass(frozen=True)
class Files:
    """A checkpoint, with what a task shows of it."""

    checkpoint: str
    bases: list[Base]
    changes: list[Change] = field(default_factory=list)
    summary: str | None = None
    commit_message: str | None = None


@dataclass(frozen=True)
class PastTurn:
    number: int
    prompt: str
    outcome: Outcome
    started_at: datetime
    ended_at: datetime
    delivered: bool = True
    # It was left out of the conversation by a rewind.
    rewound: bool = False
    # The turn before it on its branch. By default, the last one that is not rewound.
    follows: int | None = None
    agent_id: str | None = None
    model: str | None = None
    # Without bases, its files cannot be brought back.
    checkpoint: str | None = None
    bases: list[Base] | None = None


class PastEvent(NamedTuple):
    type: EventType
    text: str | None
    data: dict[str, Any] | None
    turn: int | None
    at: datetime
