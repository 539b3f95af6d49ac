"""Know when a workflow only waits, and find a task's thread without reading its output"""

import sqlalchemy as sa
from alembic import op

revision = "0019"
down_revision = "0018"


def upgrade() -> None:
    op.add_column("task", sa.Column("parked", sa.Boolean(), nullable=False, server_default=sa.false()))
    rest = sa.text("type != 'output'")
    op.create_index("ix_event_not_output", "event", ["task_id", "seq"], sqlite_where=rest, postgresql_where=rest)
