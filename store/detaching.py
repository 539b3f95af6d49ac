"""Taking a child task out of its family."""

from sqlmodel import col, delete

from domain.access import Permission, Person
from domain.errors import Conflict
from domain.events import Event, EventType
from store import access, budgets, events, family, marks
from store.database import Tx
from store.tables import Descent, Task


def detach(tx: Tx, person: Person, task: Task) -> None:
    """It keeps its own children, and their spending leaves the old family's budgets with it."""
    parent = tx.get(Task, task.parent_id) if task.parent_id else None
    if parent is None or parent.deleted_at:
        raise Conflict(f"{task.key} has no parent to be detached from.")
    access.require(tx, person, Permission.CHANGE, parent)
    marks.wake_watchers(tx, [parent.id])
    leaving = [task.id, *tx.all(family.EVER_BENEATH, task=task.id)]
    above = family.ancestors(tx, task)
    tx.exec(delete(Descent).where(col(Descent.ancestor_id).in_(above), col(Descent.task_id).in_(leaving)))
    task.parent_id, task.wakes_parent = None, False
    events.append(tx, task, [Event(EventType.CONTROL, None, {"control": "detach", "by": person.name})])
    budgets.announce(tx)
