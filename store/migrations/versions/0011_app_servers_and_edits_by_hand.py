"""A task's app server, and when a person may last have changed its files."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("task", sa.Column("app_server", sa.Text(), nullable=True))
    op.add_column("task", sa.Column("edited_at", sa.DateTime(timezone=True), nullable=True))
