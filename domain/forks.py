"""How a fork carries its source's conversation."""

from dataclasses import dataclass
from enum import StrEnum


class Context(StrEnum):
    FULL = "full"
    COMPACT = "compact"


@dataclass(frozen=True, slots=True)
class Forking:
    # The last turn that it took from its source.
    turn: int
    context: Context = Context.FULL
    # The hidden task that is writing the handoff.
    writer_id: int | None = None
    # Why it has the full history, although a handoff was asked for.
    fallback: str | None = None
