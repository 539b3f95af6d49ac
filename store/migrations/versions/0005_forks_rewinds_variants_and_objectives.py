# ruff: noqa: E501, RUF100
"""Forks, rewinds, variants and objectives"""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "objective",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("description", sa.String(), nullable=False),
        sa.Column("acceptance_criteria", sa.Text(), nullable=False),
        sa.Column("agent_ids", sa.Text(), nullable=False),
        sa.Column("base_branches", sa.Text(), nullable=False),
        sa.Column("variables", sa.Text(), nullable=False),
        sa.Column("model", sa.String(), nullable=True),
        sa.Column("effort", sa.String(), nullable=True),
        sa.Column("details", sa.Text(), nullable=False),
        sa.Column("links", sa.Text(), nullable=False),
        sa.Column("files", sa.Text(), nullable=True),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["user.id"], name=op.f("fk_objective_owner_id")),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name=op.f("fk_objective_project_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_objective")),
    )
    op.create_index(op.f("ix_objective_project_id"), "objective", ["project_id"], unique=False)
    op.create_table(
        "variantgroup",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["project.id"], name=op.f("fk_variantgroup_project_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_variantgroup")),
    )
    op.create_index(op.f("ix_variantgroup_project_id"), "variantgroup", ["project_id"], unique=False)
    op.create_table(
        "judgment",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("group_id", sa.String(), nullable=False),
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("agent_id", sa.String(), nullable=False),
        sa.Column("criteria", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("judge_id", sa.Integer(), nullable=True),
        sa.Column("entrants", sa.Text(), nullable=False),
        sa.Column("summary", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("ended_at", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(["agent_id"], ["agent.id"], name=op.f("fk_judgment_agent_id")),
        sa.ForeignKeyConstraint(
            ["group_id"], ["variantgroup.id"], name=op.f("fk_judgment_group_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["owner_id"], ["user.id"], name=op.f("fk_judgment_owner_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_judgment")),
    )
    op.create_index(op.f("ix_judgment_group_id"), "judgment", ["group_id"], unique=False)
    op.create_index(op.f("ix_judgment_state"), "judgment", ["state"], unique=False)
    op.create_table(
        "rewind",
        sa.Column("task_id", sa.Integer(), nullable=False),
        sa.Column("number", sa.Integer(), nullable=False),
        sa.Column("turn", sa.Integer(), nullable=False),
        sa.Column("files", sa.Boolean(), nullable=False),
        sa.Column("reason", sa.String(), nullable=True),
        sa.Column("actor", sa.String(), nullable=False),
        sa.Column("before", sa.Text(), nullable=False),
        sa.Column("undoes", sa.Integer(), nullable=True),
        sa.Column("undone", sa.Boolean(), nullable=False),
        sa.Column("at", sa.DateTime(timezone=True), nullable=False),
        sa.ForeignKeyConstraint(["task_id"], ["task.id"], name=op.f("fk_rewind_task_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("task_id", "number", name=op.f("pk_rewind")),
    )
    op.add_column("attachment", sa.Column("objective_id", sa.String(), nullable=True))
    op.create_index(op.f("ix_attachment_objective_id"), "attachment", ["objective_id"], unique=False)
    with op.batch_alter_table("attachment") as batch:
        batch.create_foreign_key(
            op.f("fk_attachment_objective_id"), "objective", ["objective_id"], ["id"], ondelete="CASCADE"
        )
    op.add_column("consultation", sa.Column("fork_id", sa.Integer(), nullable=True))
    op.add_column("note", sa.Column("of_rewind", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("task", sa.Column("forked_from", sa.Integer(), nullable=True))
    op.add_column("task", sa.Column("resubmitted_from", sa.Integer(), nullable=True))
    op.add_column("task", sa.Column("objective_id", sa.String(), nullable=True))
    op.add_column("task", sa.Column("forking", sa.Text(), nullable=True))
    op.add_column("task", sa.Column("group_id", sa.String(), nullable=True))
    op.add_column("task", sa.Column("tab", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("task", sa.Column("pick", sa.String(), nullable=True))
    op.add_column("task", sa.Column("head", sa.Integer(), nullable=True))
    op.add_column("task", sa.Column("needs_retelling", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.create_index(
        "ix_task_forks",
        "task",
        ["forked_from"],
        unique=False,
        sqlite_where=sa.text("forked_from IS NOT NULL"),
        postgresql_where=sa.text("forked_from IS NOT NULL"),
    )
    op.create_index(
        "ix_task_launched",
        "task",
        ["objective_id"],
        unique=False,
        sqlite_where=sa.text("objective_id IS NOT NULL"),
        postgresql_where=sa.text("objective_id IS NOT NULL"),
    )
    op.create_index(
        "ix_task_variants",
        "task",
        ["group_id"],
        unique=False,
        sqlite_where=sa.text("group_id IS NOT NULL"),
        postgresql_where=sa.text("group_id IS NOT NULL"),
    )
    op.add_column("turn", sa.Column("follows", sa.Integer(), nullable=False, server_default="0"))
    op.add_column("turn", sa.Column("rewound", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("turn", sa.Column("retelling", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("turn", sa.Column("handoff", sa.String(), nullable=True))
    op.add_column("turn", sa.Column("checkpoint_failed", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("turn", sa.Column("bases", sa.Text(), nullable=True))
    with op.batch_alter_table("turn") as batch:
        batch.alter_column("agent_id", existing_type=sa.VARCHAR(), nullable=True)
    op.execute("UPDATE turn SET follows = number - 1")
    # A task that was moved onto newer work has no record of its earlier bases.
    op.execute(
        """UPDATE turn SET bases = (SELECT bases FROM task WHERE task.id = turn.task_id)
        WHERE checkpoint IS NOT NULL AND ended_at IS NOT NULL
        AND task_id NOT IN (SELECT task_id FROM turn WHERE bookmark LIKE '%"catch_up"%')"""
    )
