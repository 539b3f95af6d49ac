"""Which tasks should have a workflow, and what becomes of one whose workflow is gone."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlmodel import col, or_, select

from domain.status import Column, Hold, State
from store import controls, slots
from store.database import Tx
from store.tables import Command, Run, Task, Turn

_LATELY = timedelta(minutes=10)


def unfinished(tx: Tx) -> Sequence[int]:
    pending = select(Command.task_id).where(col(Command.applied_at).is_(None))
    moving = or_(Task.column == Column.IN_PROGRESS, Task.state == State.STOPPING, col(Task.id).in_(pending))
    # An agent that is kept warm needs its workflow too, to be ended.
    lately = tx.now - timedelta(seconds=tx.settings.warm_seconds) - _LATELY
    resting = select(Task.id, col(Task.status)).where(
        col(Task.tended_since).is_not(None), col(Task.idle_since) > lately
    )
    warm = [task_id for task_id, status in tx.exec(resting) if status.occupied]
    return sorted({*tx.exec(select(Task.id).where(moving)), *warm})


def tended(tx: Tx) -> Sequence[int]:
    """Finished tasks too, whose workflow stays to remove their sandbox."""
    return tx.exec(select(Task.id).where(col(Task.tended_since).is_not(None))).all()


def working(tx: Tx) -> Sequence[Task]:
    return tx.exec(select(Task).join(Turn).where(col(Turn.ended_at).is_(None)).order_by(col(Task.id))).all()


def replaced_run(tx: Tx, task_id: int, run_id: str) -> str | None:
    """The workflow run that had the task in hand before this one, if it may have been ended in mid-work."""
    task = tx.get(Task, task_id)
    return task.workflow_run if task and task.status.in_progress and task.workflow_run != run_id else None


def rebuild(tx: Tx, task_id: int) -> None:
    if (task := tx.get(Task, task_id)) and task.tended_since:
        slots.wake(tx, task)


def abandon(tx: Tx, task_id: int, how: str, when: datetime) -> None:
    """An operator ended the workflow. A run that began since is not what they meant."""
    task = tx.get(Task, task_id)
    if task and task.status.in_progress and tx.get_one(Run, task.run_id).started_at <= when:
        controls.hold(tx, task, Hold.TERMINATED, f"An operator {how} its workflow in Temporal.")
    else:
        rebuild(tx, task_id)
