"""Parents and their child tasks."""

from collections.abc import Sequence

from sqlalchemy import bindparam
from sqlmodel import col, select

from domain.access import Sharing
from domain.errors import Invalid
from domain.limits import cut
from domain.status import Column
from store import follow_ups
from store.database import Tx
from store.tables import Descent, Task

ANCESTORS = select(Descent.ancestor_id).where(Descent.task_id == bindparam("task"))
# Deleted ones too, whose spending still counts.
EVER_BENEATH = select(Descent.task_id).where(Descent.ancestor_id == bindparam("task"))
_MAX_REPORT_CHARS = 8000


def ancestors(tx: Tx, task: Task) -> Sequence[int]:
    return tx.all(ANCESTORS, task=task.id)


def root_id(tx: Tx, task: Task) -> int:
    """A parent is older than its children."""
    return min(ancestors(tx, task), default=task.id)


def descendants(tx: Tx, task_id: int) -> Sequence[Task]:
    query = select(Task).join(Descent, col(Descent.task_id) == Task.id).where(Descent.ancestor_id == task_id)
    return tx.exec(query.where(col(Task.deleted_at).is_(None)).order_by(col(Task.id))).all()


def adopt(tx: Tx, task: Task, parent: Task) -> None:
    if parent.project_id != task.project_id or not parent.is_work:
        raise Invalid("parent: a child task belongs to its parent's project.")
    for ancestor_id in (parent.id, *tx.all(ANCESTORS, task=parent.id)):
        tx.add(Descent(ancestor_id=ancestor_id, task_id=task.id))
    task.parent_id, task.carried_secrets = parent.id, parent.carried_secrets


def tell_parent(tx: Tx, child: Task, news: str) -> None:
    """A child that an agent made wakes that agent."""
    parent = tx.get(Task, child.parent_id) if child.wakes_parent and child.parent_id else None
    if parent and not parent.deleted_at and parent.column is not Column.DONE:
        text = f"Your child task {child.key} ({child.title}) {cut(news, _MAX_REPORT_CHARS)}"
        if parent.sharing is Sharing.SHARED and child.sharing is not Sharing.SHARED:
            # Everyone who sees the parent would read it.
            text = (
                "A child task of yours that is not shared has finished or stopped. list_tasks shows where each stands."
            )
            follow_ups.send_unattended(tx, parent, text, "a child task")
            return
        follow_ups.send_unattended(tx, parent, text.strip(), child.key)
