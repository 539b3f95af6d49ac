"""Lists of tasks: filtered, and paged by keyset."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from sqlalchemy import GenerativeSelect, Select, and_, bindparam, literal_column, or_, select, type_coerce, union_all
from sqlmodel import SQLModel

from domain.access import Permission, Person, Sharing
from domain.headway import Headway
from domain.keys import number_in
from domain.outcomes import Usage
from domain.projects import Priority, TaskKind
from domain.pulls import Pull
from domain.status import Column, State, Status
from store import access
from store.database import Tx
from store.rows import Page, Window, page_of, whole_number
from store.tables import Mark, Task
from store.tables.columns import Instant

Ordered = TypeVar("Ordered", bound=GenerativeSelect)


class CardRow(NamedTuple):
    """The columns of a task that its card shows."""

    id: int
    project_id: str
    agent_id: str | None
    owner_id: str
    sharing: Sharing
    title: str
    shown_title: str
    priority: Priority
    position: float
    status: Status
    usage: Usage
    changed_files: int
    additions: int
    deletions: int
    headway: Headway | None
    revision_note: str | None
    pull_requests: list[Pull] | None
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
_COLUMNS = [_TASK[name] if name in _TASK else _MARK[name] for name in CardRow._fields]
_CARDS = (
    select(*(type_coerce(each, Instant) if each.name.endswith("_at") else each for each in _COLUMNS))
    .outerjoin_from(_TASKS, _MARKS, and_(_MARK.task_id == _TASK.id, _READERS))
    .where(_TASK.deleted_at.is_(None), _TASK.kind == TaskKind.WORK)
)
_ON_A_TILE = frozenset({"column", "state"})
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


class _Part(NamedTuple):
    """Tasks that a member may list, and that one index holds in board order."""

    # Their own, those of one sharing, or with neither every task.
    own: bool = False
    sharing: Sharing | None = None
    # They get only the viewer's tile.
    tiles: bool = False
    # In one project its index is read only as far as the page needs.
    one_project: bool = False


class _Shape(NamedTuple):
    filters: tuple[str, ...]
    searching: bool
    order: Order
    continued: bool
    view: View
    # None for an administrator.
    parts: tuple[_Part, ...] | None


def cards(
    tx: Tx, person: Person, wanted: Filter, search: str | None, order: Order, window: Window, view: View
) -> Page[CardRow]:
    filters = {name: value for name, value in vars(wanted).items() if value is not None}
    parts = None if person.administrator else _parts(tx, person, filters.pop("project_id", None), filters)
    after = window.after(float if order is Order.BOARD else whole_number)
    search = (search or "").strip()
    if parts == {}:
        return Page([], None)
    shape = _Shape(tuple(filters), bool(search), order, after is not None, view, tuple(parts) if parts else None)
    values: dict[str, object] = {
        "reader": person.id,
        "after": after,
        "limit": window.limit + 1,
        "words": re.sub(r"[%_/]", r"/\g<0>", search.casefold()),
        "number": number_in(search),
    }
    for index, (part, ids) in enumerate((parts or {}).items()):
        values[f"projects{index}"] = ids[0] if part.one_project else ids
    rows = [*map(CardRow._make, tx.connection().execute(_statement(shape), filters | values).all())]
    return page_of(rows, window, lambda row: row.position if order is Order.BOARD else row.id)


def _parts(tx: Tx, person: Person, project_id: str | None, filters: Collection[str]) -> dict[_Part, list[str]]:
    """With the projects in which each applies."""
    whole, tiles = (access.range_of(tx, person, each) for each in (Permission.VIEW, Permission.VIEW_PAGE))
    found = {_Part(): set(whole.every_task), _Part(own=True): set(whole.own) - set(whole.every_task)}
    for sharing in (Sharing.SHARED, Sharing.VIEW_ONLY):
        found[_Part(sharing=sharing)] = set(whole.by_sharing[sharing]) - set(whole.every_task)
        # A filter on what a tile withholds would give that away.
        if _ON_A_TILE.issuperset(filters):
            found[_Part(sharing=sharing, tiles=True)] = set(tiles.by_sharing[sharing]) - set(whole.by_sharing[sharing])
    kept = {part: [each for each in ids if project_id in (None, each)] for part, ids in found.items()}
    return {part._replace(one_project=len(ids) == 1): ids for part, ids in kept.items() if ids}


@lru_cache(maxsize=256)
def _statement(shape: _Shape) -> Select[*tuple[Any, ...]]:
    """Building a statement takes longer than running it.

    A member's page is merged from its parts. One scan in board order would pass over every task that they may not see.
    """
    key = _TASK.position if shape.order is Order.BOARD else _TASK.id
    if shape.parts is None:
        return _first(_narrowed(_VIEWS[shape.view], shape, _Part()), key, shape)
    parts = []
    for index, part in enumerate(shape.parts):
        projects: Any = bindparam(f"projects{index}", expanding=not part.one_project)
        query = _narrowed(_VIEWS[shape.view].with_only_columns(key.label("place"), _TASK.id), shape, part)
        query = query.where(_TASK.project_id == projects if part.one_project else _TASK.project_id.in_(projects))
        query = query.where(_TASK.owner_id == bindparam("reader")) if part.own else query
        query = query.where(_TASK.sharing == part.sharing) if part.sharing else query
        # So that no task is in two parts.
        query = query.where(_TASK.owner_id != bindparam("reader")) if part.sharing else query
        parts.append(query if part.one_project else select(_first(query, key, shape).subquery()))
    page = _first(union_all(*parts), literal_column("place"), shape).subquery()
    return _first(_CARDS.join(page, page.c.id == _TASK.id), page.c.place, shape)


def _narrowed(query: Select[*tuple[Any, ...]], shape: _Shape, part: _Part) -> Select[*tuple[Any, ...]]:
    for name in shape.filters:
        # As an expression, so that a filter's index does not take the place of the part's narrower one.
        broad = (part.own or part.sharing) and name != "parent_id"
        query = query.where((_TASK[name].concat("") if broad else _TASK[name]) == bindparam(name))
    if shape.searching:
        title = _TASK.folded_shown_title if part.tiles else _TASK.folded_title
        query = query.where(or_(title.contains(bindparam("words"), escape="/"), _TASK.id == bindparam("number")))
    if shape.continued:
        after: Any = bindparam("after")
        query = query.where(_TASK.position > after if shape.order is Order.BOARD else _TASK.id < after)
    return query


def _first(query: Ordered, key: Any, shape: _Shape) -> Ordered:
    return query.order_by(key if shape.order is Order.BOARD else key.desc()).limit(bindparam("limit"))
