"""The few expressions that the two databases spell differently."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, TypeVar

from sqlalchemy import JSON, ColumnElement, FunctionElement, Table, column, func, literal_column, table
from sqlalchemy.dialects.sqlite.dml import Insert
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlmodel import Session, col
from sqlmodel.sql.expression import SelectOfScalar

from store.tables import Memory

T = TypeVar("T")

_SEARCH_TABLE = table("memory_search", column("rowid"), column("rank"), column("memory_search"))


def is_postgres(tx: Session) -> bool:
    return tx.get_bind().dialect.name == "postgresql"


def upsert_into(table: Table, postgres: bool) -> Insert:
    """The two have the same methods. PostgreSQL's is imported only where it is used."""
    insert: Insert = import_module(f"sqlalchemy.dialects.{'postgresql' if postgres else 'sqlite'}").insert(table)
    return insert


class AsJson(FunctionElement[Any]):
    """A column that keeps a value as JSON text, for a query that looks inside it."""

    type = JSON()
    inherit_cache = True


@compiles(AsJson)
def _as_json(element: AsJson, compiler: SQLCompiler, **options: Any) -> str:
    text = compiler.process(element.clauses, **options)
    return f"CAST({text} AS json)" if compiler.dialect.name == "postgresql" else text


class NumbersIn(FunctionElement[Any]):
    """The rows of a JSON array of integers, in a column named `value`."""

    inherit_cache = True


@compiles(NumbersIn)
def _numbers_in_sqlite(element: NumbersIn, compiler: SQLCompiler, **options: Any) -> str:
    return f"json_each({compiler.process(element.clauses, **options)})"


@compiles(NumbersIn, "postgresql")
def _numbers_in_postgres(element: NumbersIn, compiler: SQLCompiler, **options: Any) -> str:
    array = compiler.process(element.clauses, **options)
    return f"(SELECT value::bigint FROM json_array_elements_text({array}::json))"


def any_of(words: Sequence[str]) -> str:
    """Each word is quoted, so that nothing in it is the search language's own syntax."""
    return " OR ".join(f'"{word}"' for word in words)


def matching(
    query: SelectOfScalar[T], search: str | ColumnElement[str], postgres: bool
) -> tuple[SelectOfScalar[T], ColumnElement[Any]]:
    """Narrows a query of memory. Also returns the order that puts the best match first."""
    if postgres:
        english: ColumnElement[str] = literal_column("'english'")
        text, wanted = func.to_tsvector(english, col(Memory.text)), func.websearch_to_tsquery(english, search)
        return query.where(text.bool_op("@@")(wanted)), func.ts_rank(text, wanted).desc()
    # Given the bare rowid, SQLite may walk the project's entries, and run the whole search again for each.
    joined = query.join(_SEARCH_TABLE, _SEARCH_TABLE.c.rowid + 0 == Memory.id)
    return joined.where(_SEARCH_TABLE.c.memory_search.match(search)), _SEARCH_TABLE.c.rank


def best_matches(tx: Session, query: SelectOfScalar[Memory], words: Sequence[str]) -> SelectOfScalar[Memory]:
    found, best_first = matching(query, any_of(words), is_postgres(tx))
    return found.order_by(best_first, *([col(Memory.id)] if is_postgres(tx) else []))
