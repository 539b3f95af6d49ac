"""Takes a user's own secrets and accounts out of the sandboxes of projects that they no longer belong to."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlmodel import col, select

from domain import lifecycle
from domain.status import Hold
from store import access, accounts, controls, personal_secrets, slots, turns
from store.database import Tx
from store.tables import Task
from store.transitions import set_status

_GOES_ON = "Its owner no longer has access to the project, so it goes on without their personal secrets and accounts."
_HELD = (
    "Its owner no longer has access to the project, so its command was ended, and may have done part of its work. "
    "Another run gets none of their personal secrets."
)


@contextmanager
def ending_with_access(tx: Tx, user_id: str) -> Iterator[None]:
    """Around a change to a user or to their roles. What is running was given them, so it is ended."""
    has_any = personal_secrets.of(tx, user_id) or any(each.owner_id for each in accounts.visible_to(tx, user_id))
    tended = select(Task).where(col(Task.tended_since).is_not(None), Task.owner_id == user_id)
    alive = [task for task in tx.exec(tended).all() if task.status.occupied] if has_any else []
    given = [task for task in alive if access.owner_belongs(tx, task)]
    yield
    for task in given:
        if not access.owner_belongs(tx, task):
            _end_processes(tx, task)


def _end_processes(tx: Tx, task: Task) -> None:
    turn = turns.latest(tx, task) if task.status.turn_open else None
    if turn is None:
        set_status(tx, task, lifecycle.cool(task.status))
        slots.wake(tx, task)
    elif controls.can_suspend(tx, turn):
        controls.suspend(tx, task, _GOES_ON)
    elif not task.status.halt:
        controls.hold(tx, task, Hold.OWNER_LEFT, _HELD)
