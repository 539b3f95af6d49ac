"""The outbox: commands are stored with the change that they announce, and signalled afterwards."""

from collections.abc import Sequence

from sqlalchemy import bindparam
from sqlmodel import col, select, update

from domain.commands import CommandKind, Notice
from store import tracing
from store.database import Tx
from store.tables import Command, Task

_PENDING = col(Command.applied_at).is_(None)
_MARK_APPLIED = update(Command).where(col(Command.task_id) == bindparam("task"), _PENDING)


def issue(tx: Tx, task: Task, kind: CommandKind, signal_id: str | None = None) -> None:
    task.commands += 1
    task.tended_since = task.tended_since or tx.now
    trace = tracing.lent_to(task.id)
    tx.add(
        Command(task_id=task.id, number=task.commands, kind=kind, signal_id=signal_id, trace=trace, created_at=tx.now)
    )
    tx.notices.append(Notice(task.id, task.project_id, task.commands, kind))


def was_issued(tx: Tx, task: Task, signal_id: str) -> bool:
    return bool(
        tx.exec(select(Command.number).where(Command.task_id == task.id, Command.signal_id == signal_id)).first()
    )


def mark_applied(tx: Tx, task: Task) -> None:
    tx.flush()
    tx.connection().execute(_MARK_APPLIED, {"task": task.id, "applied_at": tx.now})


def unheard(tx: Tx) -> list[Notice]:
    """Commands that are neither applied nor known to have reached Temporal."""
    query = (
        select(Command, Task.project_id)
        .join(Task)
        .where(_PENDING, col(Command.signalled_at).is_(None))
        .order_by(col(Command.task_id), col(Command.number))
    )
    return [Notice(each.task_id, project, each.number, each.kind, each.trace) for each, project in tx.exec(query)]


def mark_signalled(tx: Tx, notices: Sequence[Notice]) -> None:
    for notice in notices:
        if command := tx.get(Command, (notice.task_id, notice.number)):
            command.signalled_at = tx.now
