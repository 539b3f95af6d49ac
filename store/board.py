"""Lists of tasks: filtered, and paged by keyset."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Row, or_, select
from sqlmodel import SQLModel

from domain.keys import number_in
from domain.projects import Priority
from domain.status import Column, State
from store.database import Tx
from store.rows import Page, Window, page_of, whole_number

_TASK = SQLModel.metadata.tables["task"].c
_CARDS = select(
    _TASK.id,
    _TASK.project_id,
    _TASK.agent_id,
    _TASK.title,
    _TASK.priority,
    _TASK.position,
    _TASK.status,
    _TASK.usage,
    _TASK.changed_files,
    _TASK.latest_update,
    _TASK.last_activity_at,
    _TASK.created_at,
    _TASK.version,
).where(_TASK.deleted_at.is_(None))

Card = Row[*tuple[Any, ...]]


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


def cards(tx: Tx, wanted: Filter, search: str | None, order: Order, window: Window) -> Page[Card]:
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
    rows = tx.connection().execute(query.limit(window.limit + 1)).all()
    return page_of(rows, window, lambda row: getattr(row, key.name))
