"""Keeps the trace that a command was issued in."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    op.add_column("command", sa.Column("trace", sa.String(), nullable=True))
