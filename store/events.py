"""The event log of each task, which is also its project's."""

from collections.abc import Collection, Sequence
from typing import Any

from sqlalchemy import Row, Select, bindparam, insert, select, text
from sqlmodel import SQLModel

from domain.access import Person
from domain.events import Event, EventType, fit_to_store
from domain.projects import ASIDES
from store import access
from store.database import Tx
from store.secrets import Keyring
from store.tables import EventRow, Task
from store.tables.records import NOT_OUTPUT

# For events that stay out of their project's stream.
NO_PROJECT = ""
_EVENTS = SQLModel.metadata.tables[EventRow.__tablename__]
_INSERT = insert(_EVENTS)
_OF_TASK, _OF_PROJECT = (
    select(_EVENTS)
    .where(owner == bindparam("owner"), order > bindparam("after"))
    .order_by(order)
    .limit(bindparam("limit"))
    for owner, order in ((_EVENTS.c.task_id, _EVENTS.c.seq), (_EVENTS.c.project_id, _EVENTS.c.id))
)
_OF_TASK_BACKWARDS = (
    select(_EVENTS)
    .where(_EVENTS.c.task_id == bindparam("owner"), _EVENTS.c.seq < bindparam("after"))
    .order_by(_EVENTS.c.seq.desc())
    .limit(bindparam("limit"))
)
# A page stops early once it holds this much text, so that its memory does not depend on how long the events are.
_PAGE_CHARS = 4_000_000

StoredEvent = Row[*tuple[Any, ...]]


def task_topic(task_id: int) -> str:
    return f"task:{task_id}"


def project_topic(project_id: str) -> str:
    return f"project:{project_id}"


def record(tx: Tx, task: Task, *events: Event) -> None:
    """Store events that may hold anybody's text."""
    append(tx, task, list(fit_to_store(events, Keyring(tx, task).redactor)))


def append(tx: Tx, task: Task, events: Sequence[Event]) -> None:
    """Store events that are already fit to store."""
    if not events:
        return
    turn = task.turns - 1 if task.status.turn_open else None
    project_id = NO_PROJECT if task.kind in ASIDES else task.project_id
    shared = {"project_id": project_id, "task_id": task.id, "turn": turn, "at": tx.now}
    rows = [
        {"seq": seq, "type": kind, "text": text, "data": data, **shared}
        for seq, (kind, text, data) in enumerate(events, task.events + 1)
    ]
    tx.insert_at_commit(_INSERT, rows)
    task.events += len(events)
    tx.topics |= {task_topic(task.id), project_topic(task.project_id)}


def of_task(
    tx: Tx, task_id: int, after: int, limit: int, types: Collection[EventType]
) -> tuple[list[StoredEvent], bool]:
    return _read(tx, _OF_TASK, task_id, after, limit, types)


def of_task_backwards(
    tx: Tx, task: Task, before: int | None, limit: int, types: Collection[EventType]
) -> tuple[list[StoredEvent], bool]:
    return _read(tx, _OF_TASK_BACKWARDS, task.id, task.events + 1 if before is None else before, limit, types)


def last_of_task(tx: Tx, task_id: int) -> int:
    query = select(_EVENTS.c.seq).where(_EVENTS.c.task_id == task_id).order_by(_EVENTS.c.seq.desc()).limit(1)
    return tx.connection().scalar(query) or 0


def of_project(
    tx: Tx, person: Person, project_id: str, after: int, limit: int, types: Collection[EventType]
) -> tuple[list[StoredEvent], bool]:
    query = _OF_PROJECT
    if not access.sees_every_task(tx, person, project_id):
        query = query.where(access.seen_by_task_id(tx, person, _EVENTS.c.project_id, _EVENTS.c.task_id))
    return _read(tx, query, project_id, after, limit, types)


def last_of_project(tx: Tx, project_id: str) -> int:
    query = select(_EVENTS.c.id).where(_EVENTS.c.project_id == project_id).order_by(_EVENTS.c.id.desc()).limit(1)
    return tx.connection().scalar(query) or 0


def last_output(tx: Tx, task_id: int, turn: int, lines: int) -> list[str]:
    printed = select(_EVENTS.c.text).where(
        _EVENTS.c.task_id == task_id, _EVENTS.c.turn == turn, _EVENTS.c.type == EventType.OUTPUT
    )
    return tx.connection().scalars(printed.order_by(_EVENTS.c.seq.desc()).limit(lines)).all()[::-1]  # type: ignore[return-value]


def erase(tx: Tx, task_id: int) -> None:
    tx.connection().execute(_EVENTS.delete().where(_EVENTS.c.task_id == task_id, _EVENTS.c.type != EventType.DELETED))


def erase_project(tx: Tx, project_id: str) -> None:
    tx.connection().execute(_EVENTS.delete().where(_EVENTS.c.project_id == project_id))


def _read(
    tx: Tx, query: Select[*tuple[Any, ...]], owner: int | str, after: int, limit: int, types: Collection[EventType]
) -> tuple[list[StoredEvent], bool]:
    """The events after a position, and whether more follow."""
    tx.insert_deferred()
    if types:
        query = query.where(_EVENTS.c.type.in_(types), *([] if EventType.OUTPUT in types else [text(NOT_OUTPUT)]))
    events: list[StoredEvent] = []
    room = _PAGE_CHARS
    with tx.connection().execute(query, {"owner": owner, "after": after, "limit": limit + 1}) as rows:
        for row in rows:
            if len(events) == limit or room < 0:
                return events, True
            events.append(row)
            room -= len(row.text or "") + (len(str(row.data)) if row.type is EventType.TOOL_CALL else 0)
    return events, False
