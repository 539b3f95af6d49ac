"""A task's turns form a tree, and a rewind chooses the branch that the conversation goes on from."""

from dataclasses import dataclass, field

from domain.checks import CheckResult
from domain.workspace import Base


@dataclass(frozen=True)
class Position:
    """Where a task stood before a rewind, which is all that undoing it needs."""

    turn: int
    # Set only if the rewind replaced the files.
    checkpoint: str | None = None
    bases: list[Base] | None = None
    checks: list[CheckResult] = field(default_factory=list)
    # What the agent was still to be told of an earlier rewind.
    note: str | None = None
    needs_retelling: bool = False
