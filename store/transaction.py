"""One transaction.

Building a statement costs more than running it here, so the queries on a turn's path are built once, with `bindparam`,
and run through `all`.
"""

from collections.abc import Sequence
from datetime import UTC, datetime
from functools import cache, lru_cache
from typing import Any, TypeVar

from sqlalchemy import Connection, Engine, Insert, bindparam
from sqlalchemy.orm import class_mapper
from sqlalchemy.sql.util import find_tables
from sqlalchemy.util import immutabledict
from sqlmodel import Session, SQLModel, select
from sqlmodel.sql.expression import SelectOfScalar

from domain.audit import Actor
from domain.commands import Notice, Wakeup
from domain.status import Status
from store.settings import Settings
from store.tables import Task
from store.vault import Vault

T = TypeVar("T")

_NO_FLUSH = immutabledict(autoflush=False)


class Tx(Session):
    def __init__(self, engine: Engine | Connection, settings: Settings, vault: Vault) -> None:
        super().__init__(engine, expire_on_commit=False)
        self.settings = settings
        self.vault = vault
        self.now = datetime.now(UTC)
        # Whoever sent the request that this serves.
        self.actor: Actor | None = None
        # Both go out only once the transaction has committed.
        self.topics: set[str] = set()
        self.notices: list[Notice | Wakeup] = []
        # The tasks whose worker is rung to begin a run without waiting for its workflow.
        self.head_starts: set[int] = set()
        # Each is a task, with its status before and after. `store.reactions` takes them up.
        self.moves: list[tuple[Task, Status, Status]] = []
        self._deferred: dict[Insert, list[dict[str, Any]]] = {}
        # The session holds its rows weakly, and would read one again each time that it is asked for.
        self._rows: dict[tuple[type, Any], Any] = {}

    def all(self, query: SelectOfScalar[T], **values: object) -> Sequence[T]:
        """Flushes only if the query could see the difference, so a row that changes often is mostly written once."""
        tables = _tables_in(query)
        if any(class_mapper(type(row)).local_table in tables for row in (*self.new, *self.dirty, *self.deleted)):
            self.flush()
        return self.exec(query, params=values, execution_options=_NO_FLUSH).all()

    def get(self, entity: type[T], ident: Any, **_: Any) -> T | None:  # type: ignore[override]
        row: T | None = self._rows.get((entity, ident))
        if row is None or row in self.deleted or row not in self:
            parts = ident if isinstance(ident, tuple) else (ident,)
            table: Any = entity
            found = self.all(_by_key(table), **{f"key{index}": part for index, part in enumerate(parts)})
            row = self._rows[entity, ident] = found[0] if found else None
        return row

    def add_known(self, row: SQLModel, key: object) -> None:
        """Add a row that this transaction will ask for again."""
        self.add(row)
        self._rows[type(row), key] = row

    def insert_at_commit(self, statement: Insert, rows: list[dict[str, Any]]) -> None:
        self._deferred.setdefault(statement, []).extend(rows)

    def insert_deferred(self) -> None:
        while self._deferred:
            self.connection().execute(*self._deferred.popitem())

    def commit(self) -> None:
        self.insert_deferred()
        super().commit()


@cache
def _by_key(table: Any) -> SelectOfScalar[Any]:
    keys = class_mapper(table).primary_key
    query: SelectOfScalar[Any] = select(table)
    return query.where(*(key == bindparam(f"key{index}") for index, key in enumerate(keys)))


@lru_cache(maxsize=256)
def _tables_in(query: SelectOfScalar[Any]) -> frozenset[Any]:
    return frozenset(find_tables(query, check_columns=True))
