from typing import Any, Literal

from alembic import context
from sqlalchemy import TypeDecorator
from sqlmodel import SQLModel

import store.tables  # noqa: F401  (fills the metadata)
from store.schema import is_declared


def render_plain_type(kind: str, item: Any, _: Any) -> str | Literal[False]:
    """A migration names only SQLAlchemy's own types, so that it runs unchanged in every later release."""
    return f"sa.{item.impl!r}" if kind == "type" and isinstance(item, TypeDecorator) else False


context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=SQLModel.metadata,
    include_name=is_declared,
    render_item=render_plain_type,
)
context.run_migrations()
