"""Lists of tasks: filtered, and paged by keyset."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import or_, select
from sqlmodel import SQLModel

from domain.keys import number_in
from domain.outcomes import Usage
from domain.projects import Priority, TaskKind
from domain.status import Column, State, Status
from store.database import Tx
from store.rows import Page, Window, page_of, whole_number
from store.tables import Task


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
    latest_update: str | None
    last_activity_at: datetime | None
    created_at: datetime
    version: int


_TASK = SQLModel.metadata.tables[Task.__name__.lower()].c
_CARDS = select(*(_TASK[name] for name in CardRow._fields)).where(
    _TASK.deleted_at.is_(None), _TASK.kind == TaskKind.WORK
)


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


def cards(tx: Tx, wanted: Filter, search: str | None, order: Order, window: Window) -> Page[CardRow]:
    query = _CARDS.where(*(_TASK[name] == value for name, value in vars(wanted).items() if value is not None))
    if search := (search or "").strip():
        in_title = _TASK.folded_title.contains(search.casefold(), autoescape=True)
        query = query.where(or_(in_title, _TASK.id == number) if (number := number_in(search)) else in_title)
    if order is Order.BOARD:
        key, after = _TASK.position, window.after(float)
        query = query.order_by(key) if after is None else query.order_by(key).where(key > after)
    else:
        key, before = _TASK.id, window.after(whole_number)
        query = query.order_by(key.desc()) if before is None else query.order_by(key.desc()).where(key < before)
    rows = [*map(CardRow._make, tx.connection().execute(query.limit(window.limit + 1)).all())]
    return page_of(rows, window, lambda row: getattr(row, key.name))
