"""Takes a user's own secrets and accounts out of the sandboxes of projects that they no longer belong to."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlmodel import col, select

from domain import lifecycle
from store import access, accounts, controls, personal_secrets, slots
from store.database import Tx
from store.tables import Task
from store.transitions import set_status

_CAUSE = "Its owner no longer has access to the project, so it goes on without their personal secrets and accounts."


@contextmanager
def ending_with_access(tx: Tx, user_id: str) -> Iterator[None]:
    """Around a change to a user or to their roles. What is running was given them, so it is ended."""
    has_any = personal_secrets.of(tx, user_id) or any(each.owner_id for each in accounts.visible_to(tx, user_id))
    tended = select(Task).where(col(Task.tended_since).is_not(None), Task.owner_id == user_id)
    alive = [task for task in tx.exec(tended).all() if task.status.occupied] if has_any else []
    given = [task for task in alive if access.owner_belongs(tx, task)]
    yield
    for task in given:
        if access.owner_belongs(tx, task):
            continue
        if task.status.turn_open:
            controls.suspend(tx, task, _CAUSE)
        else:
            set_status(tx, task, lifecycle.cool(task.status))
            slots.wake(tx, task)
