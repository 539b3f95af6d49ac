"""The size of a task's change, and the headway of its open turn."""

import json

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("task", sa.Column("additions", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("task", sa.Column("deletions", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("task", sa.Column("headway", sa.Text(), nullable=True))
    measure = sa.text("UPDATE task SET additions = :additions, deletions = :deletions WHERE id = :id")
    for task_id, stored in op.get_bind().execute(sa.text("SELECT task_id, changes FROM result")):
        changes = json.loads(stored)
        size = {name: sum(change[name] or 0 for change in changes) for name in ("additions", "deletions")}
        op.get_bind().execute(measure, {"id": task_id, **size})
