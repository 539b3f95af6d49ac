"""Finding, editing and paging rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, Protocol, TypeVar

from sqlmodel import SQLModel, col
from sqlmodel.sql.expression import SelectOfScalar

from domain.errors import Conflict, Invalid, NotFound, Outdated
from domain.keys import task_key, task_number
from domain.projects import ASIDES
from store.database import Tx
from store.tables import Task

T = TypeVar("T")
U = TypeVar("U")
Row = TypeVar("Row", bound=SQLModel)

_QUESTIONS_GO = "A question to a lead or a judge goes by itself once it is over."


class Versioned(Protocol):
    version: int


def find(tx: Tx, table: type[Row], row_id: object, missing: type[NotFound | Invalid] = NotFound) -> Row:
    row = tx.get(table, row_id)
    if row is None or getattr(row, "deleted_at", None):
        name = table.__name__.lower().replace("followup", "follow-up")
        raise missing(f"There is no such {name}. It may have been deleted: list them to find the right one.")
    return row


def find_task(tx: Tx, key: str, field: str | None = None) -> Task:
    """`field` is where a request's body names it."""
    try:
        number = task_number(key)
        task = tx.get(Task, number)
        if task is None or task.deleted_at or task.kind in ASIDES:
            advice = "`stoker list` shows those that exist." if number > 0 else _QUESTIONS_GO
            raise NotFound(f"There is no task {task_key(number)}. {advice}")
    except NotFound as error:
        raise (Invalid(f"{field}: {error}") if field else error) from None
    return task


def require_work(task: Task, verb: str) -> None:
    if not task.is_work:
        raise Conflict(f"{task.key} is a single question, and goes by itself once it is answered. {verb} a task.")


def check_version(row: Versioned, expected: int | None) -> None:
    if expected is not None and expected != row.version:
        raise Outdated(f"It has changed since you read it, and is now at version {row.version}. Read it again.")


def revise(row: Versioned, changes: Mapping[str, Any], expected: int | None) -> None:
    check_version(row, expected)
    for name, new in changes.items():
        setattr(row, name, new)
    row.version += 1


@dataclass(frozen=True)
class Window:
    limit: int
    cursor: str | None = None

    def after(self, parse: Callable[[str], T]) -> T | None:
        try:
            return None if self.cursor is None else parse(self.cursor)
        except (ValueError, OverflowError):
            raise Invalid("cursor: pass the `next` of an earlier page of the same list, unchanged.") from None


def whole_number(text: str) -> int:
    number = int(text)
    if not 0 <= number < 2**63:
        raise ValueError(text)
    return number


@dataclass(frozen=True)
class Page(Generic[T]):
    items: Sequence[T]
    next: str | None

    def map(self, convert: Callable[[T], U]) -> "Page[U]":
        return Page([convert(item) for item in self.items], self.next)


def page_of(rows: Sequence[T], window: Window, cursor_of: Callable[[T], object]) -> Page[T]:
    """`rows` were fetched with one more than the limit, which tells whether there is a next page."""
    items = rows[: window.limit]
    return Page(items, str(cursor_of(items[-1])) if len(rows) > window.limit else None)


def page_of_list(items: Sequence[T], window: Window) -> Page[T]:
    """For lists that are short, or held whole anyway."""
    return page_by_offset(lambda offset, limit: items[offset : offset + limit], window)


def page_by_offset(fetch: Callable[[int, int], Sequence[T]], window: Window) -> Page[T]:
    offset = window.after(whole_number) or 0
    return page_of(fetch(offset, window.limit + 1), window, lambda _: offset + window.limit)


def page_by_number(tx: Tx, query: SelectOfScalar[Row], number: Any, window: Window) -> Page[Row]:
    if (after := window.after(whole_number)) is not None:
        query = query.where(col(number) > after)
    rows = tx.exec(query.order_by(number).limit(window.limit + 1)).all()
    return page_of(rows, window, lambda row: getattr(row, number.key))
