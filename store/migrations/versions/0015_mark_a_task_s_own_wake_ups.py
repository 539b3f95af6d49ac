"""Marks the follow-ups that a task's agent sent to that task."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("followup", sa.Column("from_itself", sa.Boolean(), nullable=False, server_default=sa.false()))
