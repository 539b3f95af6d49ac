"""What has been asked of a task's sandbox, and where an imported task came from."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("task", sa.Column("upkeep", sa.Text(), nullable=True))
    op.add_column("task", sa.Column("imported", sa.Text(), nullable=True))
