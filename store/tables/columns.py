"""Kinds of column that several tables use."""

import secrets
from collections.abc import Callable
from datetime import UTC, datetime
from enum import StrEnum
from functools import lru_cache
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import DateTime, Dialect, Index, String, Text, TypeDecorator, text
from sqlmodel import Field, SQLModel

from domain.status import Status

SQLModel.metadata.naming_convention = {
    "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    "uq": "uq_%(table_name)s_%(column_0_N_name)s",
    "fk": "fk_%(table_name)s_%(column_0_name)s",
    "pk": "pk_%(table_name)s",
}


class Value(TypeDecorator[Any]):
    """A typed value kept as JSON. Changes made in place go unnoticed: assign a new value."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: Any) -> None:
        super().__init__()
        self.kind = kind
        self._adapter: TypeAdapter[Any] = TypeAdapter(kind)
        parse = self._adapter.validator.validate_json
        # It is frozen throughout, and most tasks stand in one of a few ways.
        self._parse = lru_cache(maxsize=256)(parse) if kind is Status else parse

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else self._adapter.dump_json(value).decode()

    def result_processor(self, dialect: Dialect, coltype: Any) -> Callable[[Any], Any]:
        """`process_result_value` would cost two calls more for each value, which a page of cards shows."""
        parse = self._parse
        return lambda value: None if value is None else parse(value)


class Choice(TypeDecorator[StrEnum]):
    """An enum kept as plain text, so that a new member needs no migration."""

    impl = String
    cache_ok = True

    def __init__(self, kind: type[StrEnum]) -> None:
        super().__init__()
        self.kind = kind
        self._members: dict[str | None, StrEnum | None] = {member.value: member for member in kind}
        self._members[None] = None

    def result_processor(self, dialect: Dialect, coltype: Any) -> Callable[[Any], StrEnum | None]:
        return self._members.__getitem__


class Instant(TypeDecorator[datetime]):
    """For reading many times at once. SQLite keeps them as text in UTC, and this parses that in one step."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def result_processor(self, dialect: Dialect, coltype: Any) -> Callable[[Any], datetime | None]:
        if dialect.name == "sqlite":
            return lambda text: text and datetime.fromisoformat(f"{text}Z")
        return lambda time: time and time.astimezone(UTC)


def value(kind: Any, **field: Any) -> Any:
    column_type: Any = Value(kind)
    return Field(sa_type=column_type, **field)


def choice(kind: type[StrEnum], **field: Any) -> Any:
    column_type: Any = Choice(kind)
    return Field(sa_type=column_type, **field)


def random_id(prefix: str) -> Any:
    return Field(primary_key=True, default_factory=lambda: f"{prefix}_{secrets.token_hex(8)}")


def task_id(**field: Any) -> Any:
    """A row that goes when its task is erased."""
    return Field(foreign_key="task.id", ondelete="CASCADE", **field)


def project_id(**field: Any) -> Any:
    """A row that goes with its project."""
    return Field(foreign_key="project.id", ondelete="CASCADE", **field)


def partial_index(name: str, *columns: str, where: str, unique: bool = False) -> Index:
    return Index(name, *columns, unique=unique, sqlite_where=text(where), postgresql_where=text(where))
