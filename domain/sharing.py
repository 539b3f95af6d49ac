"""What a new task's sharing is, and what a change of it needs."""

from collections.abc import Iterable

from domain.access import Permission, Permitted, Sharing
from domain.status import Column

CREDENTIALS_WARNING = (
    "Anyone who can direct the agent or run commands in a shared task acts as its owner. They may read the task's "
    "credentials and use its connected accounts, personal ones included. Share it only with people you trust with "
    "that. To show the work without it, choose view only."
)


def of_child(parent: Sharing, asked: Sharing | None) -> Sharing:
    return Sharing.PRIVATE if parent is Sharing.VIEW_ONLY else asked or parent


def of_derived(default: Sharing, sources: Iterable[Sharing]) -> Sharing:
    """A review, judge, fork or resubmission holds its sources' work, so it is never more open than they are."""
    return default if all(source is Sharing.SHARED for source in sources) else Sharing.PRIVATE


def private_to(owner_id: str, sharing: Sharing) -> str | None:
    """Whose alone the things are that a task leaves outside itself, such as memory. None if the task is shared."""
    return None if sharing is Sharing.SHARED else owner_id


def movable_to(held: Permitted, column: Column) -> list[Column]:
    return [each for each in Column if {Permission.CHANGE, *needed_to_move(column, each)} <= held]


def needed_to_move(before: Column, after: Column) -> set[Permission]:
    """Dragging a card starts a run, stops it or accepts its result, and needs what those need."""
    if before is after:
        return set()
    needed = {Permission.EXECUTE} if Column.IN_PROGRESS in (before, after) else set()
    return needed | ({Permission.APPROVE} if after is Column.DONE else set())
