"""Lists of tasks: filtered, and paged by keyset."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import and_, bindparam, or_, select
from sqlmodel import SQLModel

from domain.headway import Headway
from domain.keys import number_in
from domain.outcomes import Usage
from domain.projects import Priority, TaskKind
from domain.status import Column, State, Status
from store.database import Tx
from store.rows import Page, Window, page_of, whole_number
from store.tables import Mark, Task


class CardRow(NamedTuple):
    """The columns of a task that its card shows."""

    id: int
    project_id: str
    agent_id: str | None
    title: str
    priority: Priority
    position: float
    status: Status
    usage: Usage
    changed_files: int
    additions: int
    deletions: int
    headway: Headway | None
    revision_note: str | None
    latest_update: str | None
    last_activity_at: datetime | None
    created_at: datetime
    version: int
    # The reader's own mark: all None if there is none.
    pinned: bool | None
    unread: bool | None
    snoozed_until: datetime | None
    until_done: bool | None


class View(StrEnum):
    AWAKE = "awake"
    PINNED = "pinned"
    SNOOZED = "snoozed"
    ALL = "all"


_TASKS, _MARKS = (SQLModel.metadata.tables[table.__name__.lower()] for table in (Task, Mark))
_TASK, _MARK = _TASKS.c, _MARKS.c
_READERS = _MARK.user_id == bindparam("reader")
_CARDS = (
    select(*(_TASK[name] if name in _TASK else _MARK[name] for name in CardRow._fields))
    .outerjoin_from(_TASKS, _MARKS, and_(_MARK.task_id == _TASK.id, _READERS))
    .where(_TASK.deleted_at.is_(None), _TASK.kind == TaskKind.WORK)
)
_VIEWS = {
    View.AWAKE: _CARDS.where(_MARK.snooze_id.is_(None)),
    View.PINNED: _CARDS.where(_MARK.pinned, _MARK.snooze_id.is_(None)),
    View.SNOOZED: _CARDS.where(_MARK.pinned, _MARK.snooze_id.is_not(None)),
    View.ALL: _CARDS,
}


class Order(StrEnum):
    BOARD = "board"
    NEWEST = "newest"


@dataclass(frozen=True)
class Filter:
    project_id: str | None = None
    agent_id: str | None = None
    column: Column | None = None
    state: State | None = None
    priority: Priority | None = None
    parent_id: int | None = None


def cards(
    tx: Tx,
    wanted: Filter,
    search: str | None,
    order: Order,
    window: Window,
    reader_id: str | None = None,
    view: View = View.AWAKE,
) -> Page[CardRow]:
    query = _VIEWS[view].where(*(_TASK[name] == value for name, value in vars(wanted).items() if value is not None))
    if search := (search or "").strip():
        in_title = _TASK.folded_title.contains(search.casefold(), autoescape=True)
        query = query.where(or_(in_title, _TASK.id == number) if (number := number_in(search)) else in_title)
    if order is Order.BOARD:
        key, after = _TASK.position, window.after(float)
        query = query.order_by(key) if after is None else query.order_by(key).where(key > after)
    else:
        key, before = _TASK.id, window.after(whole_number)
        query = query.order_by(key.desc()) if before is None else query.order_by(key.desc()).where(key < before)
    rows = [*map(CardRow._make, tx.connection().execute(query.limit(window.limit + 1), {"reader": reader_id}).all())]
    return page_of(rows, window, lambda row: getattr(row, key.name))
