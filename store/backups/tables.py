"""Copies tables out of a database and into another, of either engine and at any revision of the schema.

The tables are those that the database itself describes. On the way a row is a list of JSON values: a time is RFC 3339
in UTC, a day is ISO 8601, and bytes are base64.
"""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from typing import Any

from sqlalchemy import Column, Connection, MetaData, Table, func, inspect, select

from domain.errors import Conflict, Invalid
from store import schema
from store.engines import SqlEngine, bulk

Row = list[Any]
Converters = Mapping[type, Callable[[Any], Any]]

_ROWS_AT_ONCE = 200


def _time_as_text(time: datetime) -> str:
    """SQLite's times are in UTC, and do not say so."""
    return f"{(time.astimezone(UTC).replace(tzinfo=None) if time.tzinfo else time).isoformat('T', 'microseconds')}Z"


_OUT: Converters = {datetime: _time_as_text, date: date.isoformat, bytes: lambda data: b64encode(data).decode()}
_IN: Mapping[str, Converters] = {
    "sqlite": {bytes: b64decode, datetime: lambda text: text.replace("T", " ").removesuffix("Z")},
    # PostgreSQL's text cannot hold a NUL.
    "postgresql": {bytes: b64decode, str: lambda text: text.replace("\0", "\N{REPLACEMENT CHARACTER}")},
}


@dataclass(frozen=True)
class Contents:
    name: str
    columns: list[str]
    # The highest id that the table ever gave out, where it keeps count.
    last_id: int | None
    rows: Iterable[Row]


class Source:
    """In a transaction, so that all of it is of one moment."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.tables = _reflect(connection)

    def count(self) -> int:
        counts = (self.connection.scalar(select(func.count()).select_from(table)) for table in self.tables.values())
        return sum(each or 0 for each in counts)

    def contents(self, advance: Callable[[int], None]) -> Iterator[Contents]:
        """Each table comes after those that it refers to."""
        for name, table in self.tables.items():
            yield Contents(name, table.c.keys(), bulk.last_id(self.connection, table), self._rows(table, advance))

    def _rows(self, table: Table, advance: Callable[[int], None]) -> Iterator[Row]:
        query = select(table).order_by(*table.primary_key).execution_options(yield_per=_ROWS_AT_ONCE)
        with self.connection.execute(query) as result:
            for batch in result.partitions():
                yield from _converted(batch, list(table.c), _OUT)
                advance(len(batch))


class Target:
    """In a transaction, on an empty database, which it gives the tables that the source had."""

    def __init__(self, connection: Connection, revision: str) -> None:
        self._connection = connection
        schema.upgrade(connection, revision)
        self._unfilled = _reflect(connection)

    def fill(self, contents: Contents) -> None:
        table = self._unfilled.pop(contents.name, None)
        if table is None or sorted(contents.columns) != sorted(table.c.keys()):
            raise Invalid(f"The table {contents.name!r} is not as Stoker makes it. Undo whatever was changed by hand.")
        columns = [table.c[name] for name in contents.columns]
        rows = _converted(contents.rows, columns, _IN[self._connection.dialect.name])
        bulk.insert(self._connection, table, contents.columns, rows)
        bulk.count_on_from(self._connection, table, contents.last_id or 0)

    def finish(self) -> None:
        """Brings it up to this release's schema."""
        if self._unfilled:
            raise Invalid(f"The table {next(iter(self._unfilled))!r} is missing from what was copied.")
        schema.upgrade(self._connection)


def require_empty(connection: Connection, sql: SqlEngine) -> None:
    if inspect(connection).get_table_names():
        raise Conflict(f"There are tables in {sql.name} already. Name a new, empty database in STOKER_DATABASE_URL.")


def _reflect(connection: Connection) -> dict[str, Table]:
    metadata = MetaData()
    metadata.reflect(connection, only=lambda name, _: schema.is_declared(name) and name != schema.VERSION_TABLE)
    return {table.name: table for table in metadata.sorted_tables}


def _converted(rows: Iterable[Sequence[Any]], columns: Sequence[Column[Any]], converters: Converters) -> Iterator[Row]:
    kinds = (column.type.python_type for column in columns)
    steps = [(index, converters[kind]) for index, kind in enumerate(kinds) if kind in converters]
    for row in map(list, rows):
        for index, convert in steps:
            if row[index] is not None:
                row[index] = convert(row[index])
        yield row
