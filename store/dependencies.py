"""Which tasks a task waits for."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import bindparam
from sqlmodel import col, delete, select

from domain.dependencies import refuse_cycle
from domain.errors import Conflict, Invalid
from domain.keys import task_key
from domain.status import Column
from domain.workspace import some_of
from store import access, slots
from store.database import Tx
from store.tables import Dependency, Task
from store.transitions import set_status

_PREREQUISITES = (
    select(Task)
    .join(Dependency, col(Dependency.prerequisite_id) == Task.id)
    .where(Dependency.task_id == bindparam("task"))
    .order_by(col(Task.id))
)
_DEPENDANTS = (
    select(Task)
    .join(Dependency, col(Dependency.task_id) == Task.id)
    .where(Dependency.prerequisite_id == bindparam("task"), col(Task.deleted_at).is_(None))
)


def prerequisites(tx: Tx, task_id: int) -> Sequence[Task]:
    return tx.all(_PREREQUISITES, task=task_id)


def dependants(tx: Tx, task_id: int) -> Sequence[Task]:
    return tx.all(_DEPENDANTS, task=task_id)


def sources(tx: Tx, task: Task) -> list[Task]:
    """Whose work a task starts from. A prerequisite that was made Done without running stands for its own."""
    found, seen, ids = [], set[int](), list(task.prerequisite_ids)
    while ids:
        if (each := tx.get_one(Task, ids.pop())).id in seen:
            continue
        seen.add(each.id)
        if each.checkpoint:
            found.append(each)
        else:
            ids += each.prerequisite_ids
    return sorted(found, key=lambda each: each.id)


def would_take_hidden_work(tx: Tx, task: Task) -> bool:
    """A prerequisite may have been made private since it was named."""
    if not task.prerequisite_ids or task.bases is not None:
        return False
    return bool(access.hidden_among(tx, access.person(tx, task.owner_id), [each.id for each in sources(tx, task)]))


def replace_all(tx: Tx, task: Task, wanted: Sequence[Task]) -> None:
    ids = sorted({each.id for each in wanted})
    if ids == task.prerequisite_ids:
        return
    if task.status.turn_open or (task.bases is not None and set(ids) - set(task.prerequisite_ids)):
        raise Conflict("The task's workspace is already made, so it cannot start from another task's work any more.")
    if any(each.project_id != task.project_id or not each.is_work for each in wanted):
        raise Invalid("depends_on: a task can wait only for tasks of its own project.")
    refuse_cycle(task.id, ids, lambda task_id: tx.get_one(Task, task_id).prerequisite_ids)
    tx.exec(delete(Dependency).where(col(Dependency.task_id) == task.id))
    tx.add_all(Dependency(task_id=task.id, prerequisite_id=each) for each in ids)
    task.prerequisite_ids = ids
    _refresh(tx, task)


def tell_dependants(tx: Tx, task: Task) -> None:
    """The task has become Done, or is no longer."""
    for dependant in dependants(tx, task.id):
        _refresh(tx, dependant)


def let_go(tx: Tx, task: Task) -> None:
    """The task is being deleted."""
    if waiting := [*map(task_key, _yet_to_start_from(tx, task))]:
        raise Conflict(f"{some_of(waiting)} would start from its work. Delete those first, or change their depends_on.")
    detach(tx, task)


def detach(tx: Tx, task: Task) -> None:
    left = dependants(tx, task.id)
    tx.exec(delete(Dependency).where(col(Dependency.prerequisite_id) == task.id))
    for dependant in left:
        dependant.prerequisite_ids = [each for each in dependant.prerequisite_ids if each != task.id]
        if task.id in dependant.status.blocked_by:
            _refresh(tx, dependant)


def _yet_to_start_from(tx: Tx, task: Task) -> list[int]:
    """Also by way of one that was made Done without running, as in `sources`."""
    waiting, seen, ids = list[int](), set[int](), [task.id]
    while ids:
        for each in dependants(tx, ids.pop()):
            if each.bases is None and each.id not in seen:
                seen.add(each.id)
                (ids if each.column is Column.DONE else waiting).append(each.id)
    return sorted(waiting)


def _refresh(tx: Tx, task: Task) -> None:
    # Once it has started from their work, it is not called back.
    started = task.bases is not None or task.status.turn_open
    unfinished = (
        () if started else tuple(each.id for each in prerequisites(tx, task.id) if each.column is not Column.DONE)
    )
    if unfinished != task.status.blocked_by:
        set_status(tx, task, replace(task.status, blocked_by=unfinished))
        if task.status.wants_turn:
            slots.wake(tx, task)
