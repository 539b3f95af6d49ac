"""A task's turns form a tree, and a rewind chooses the branch that the conversation goes on from."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from domain.checks import CheckResult
from domain.errors import Conflict
from domain.landing import LandingStatus, is_pending
from domain.prompts import paragraphs
from domain.status import State, Status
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


def is_at_rest(status: Status) -> bool:
    """No turn is running, and none is about to."""
    return not status.turn_open and not status.halt and (not status.in_progress or status.phase is State.INTERRUPTED)


def check_at_rest(status: Status, verb: str, *, has_run: bool) -> None:
    if not is_at_rest(status):
        raise Conflict(f"The task is still in progress. Let it finish, or stop it, before you {verb} it.")
    if not has_run:
        raise Conflict(f"The task has had no turn yet, so there is nothing to {verb}. Start it first.")


def check_rewindable(status: Status, landing: LandingStatus | None, *, has_run: bool) -> None:
    check_at_rest(status, "rewind", has_run=has_run)
    if is_pending(landing):
        raise Conflict("The task is being landed. Rewind it once that has ended.")


def branch(follows: Mapping[int, int], turn: int) -> list[int]:
    """The conversation that ends with `turn`, from its start."""
    turns = []
    while turn >= 0:
        turns.append(turn)
        turn = follows[turn]
    return turns[::-1]


def note(reason: str | None, *, files: bool, files_differ: bool) -> str | None:
    """What the agent is told with its next prompt."""
    about_files = (
        "The files were put back as they were at that point. Files that git ignores were left alone."
        if files
        else "Warning: the files were not rewound, so they may be newer than this conversation and hold changes that "
        "you do not remember. Look at them before you rely on what was said."
    )
    if not (files or files_differ or reason):
        return None
    told = "This task was rewound to an earlier point, and whatever came after it is left out of the conversation."
    return paragraphs(
        told, about_files if files or files_differ else "", f"The reason given: {reason}" if reason else ""
    )
