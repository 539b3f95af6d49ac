"""Filling a whole table, and the counter behind its ids, in each database's own way."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import Connection, Table, func, select, text
from sqlalchemy.exc import DatabaseError

_COUNTS_IN_SQLITE = text("SELECT 1 FROM sqlite_master WHERE name = :name AND sql LIKE '%AUTOINCREMENT%'")


def insert(connection: Connection, table: Table, columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A row may refer to a later one of the same table."""
    quote = connection.dialect.identifier_preparer.quote_identifier
    place = f"{quote(table.name)} ({', '.join(map(quote, columns))})"
    cursor: Any = connection.connection.cursor()
    try:
        if _is_postgres(connection):
            with cursor.copy(f"COPY {place} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
            cursor.execute(f"ANALYZE {quote(table.name)}")
        else:
            cursor.execute("PRAGMA defer_foreign_keys = ON")
            cursor.executemany(f"INSERT INTO {place} VALUES ({', '.join('?' * len(columns))})", rows)
    except connection.dialect.loaded_dbapi.Error as error:
        raise DatabaseError(None, None, error) from None


def last_id(connection: Connection, table: Table) -> int | None:
    if (counter := _counter(connection, table)) is None:
        return None
    if _is_postgres(connection):
        return connection.scalar(text(f"SELECT last_value FROM {counter} WHERE is_called")) or 0
    return connection.scalar(text("SELECT seq FROM sqlite_sequence WHERE name = :name"), {"name": counter}) or 0


def count_on_from(connection: Connection, table: Table, last: int) -> None:
    """The next id is past both `last` and every row's."""
    if (counter := _counter(connection, table)) is None:
        return
    values = {"name": counter, "last": max(last, connection.scalar(select(func.max(*table.primary_key))) or 0)}
    if _is_postgres(connection):
        connection.execute(text("SELECT setval(:name, greatest(:last, 1), :last > 0)"), values)
    else:
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)


def _counter(connection: Connection, table: Table) -> str | None:
    if not _is_postgres(connection):
        return table.name if connection.scalar(_COUNTS_IN_SQLITE, {"name": table.name}) else None
    first = next(iter(table.primary_key)).name
    name: str | None = connection.scalar(select(func.pg_get_serial_sequence(f'"{table.name}"', first)))
    return name


def _is_postgres(connection: Connection) -> bool:
    return connection.dialect.name == "postgresql"
