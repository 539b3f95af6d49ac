"""Knows the workers, and gives every sandbox there is to the first."""

import sqlalchemy as sa
from alembic import op

revision = "0016"
down_revision = "0015"


def upgrade() -> None:
    op.create_table(
        "remnant",
        sa.Column("worker_id", sa.String(), nullable=False),
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("sandbox", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("worker_id", "task_id", name=op.f("pk_remnant")),
    )
    op.create_table(
        "worker",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("capacity", sa.Integer(), nullable=False),
        sa.Column("sandbox", sa.String(), nullable=False),
        sa.Column("url", sa.String(), nullable=True),
        sa.Column("check_ins", sa.Integer(), nullable=False),
        sa.Column("lease_seconds", sa.Float(), nullable=False),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("draining", sa.Boolean(), nullable=False),
        sa.Column("silent", sa.Boolean(), nullable=False),
        sa.Column("forgotten", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_worker")),
    )
    op.add_column("task", sa.Column("worker_id", sa.String(), nullable=True))
    placed = sa.text("worker_id IS NOT NULL")
    op.create_index("ix_task_placed", "task", ["worker_id"], sqlite_where=placed, postgresql_where=placed)
    op.add_column("turn", sa.Column("moves", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("turn", sa.Column("leased", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute(
        "UPDATE task SET worker_id = 'first' WHERE sandbox IS NOT NULL OR upkeep IS NOT NULL "
        "OR id IN (SELECT task_id FROM turn WHERE ended_at IS NULL)"
    )
    op.execute(
        "INSERT INTO worker (id, name, capacity, sandbox, check_ins, lease_seconds, seen_at, draining, silent, "
        "forgotten) SELECT 'first', 'first', 0, 'docker', 0, 60, created_at, FALSE, FALSE, FALSE "
        "FROM task WHERE worker_id IS NOT NULL LIMIT 1"
    )
