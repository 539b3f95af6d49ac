"""What is known of a task's pull requests."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.create_table(
        "pullwatch",
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=True),
        sa.Column("limited_until", sa.DateTime(timezone=True), nullable=True),
        sa.Column("changed_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("unsent", sa.Text(), nullable=False),
        sa.Column("sent_ids", sa.Text(), nullable=False),
        sa.Column("rounds", sa.Integer(), nullable=False),
        sa.Column("answering_run", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(["task_id"], ["task.id"], name=op.f("fk_pullwatch_task_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("task_id", name=op.f("pk_pullwatch")),
    )
    op.create_index(op.f("ix_pullwatch_due_at"), "pullwatch", ["due_at"], unique=False)
    op.add_column("task", sa.Column("pull_requests", sa.Text(), nullable=True))
    op.add_column("task", sa.Column("updating_follow_up", sa.String(), nullable=True))
