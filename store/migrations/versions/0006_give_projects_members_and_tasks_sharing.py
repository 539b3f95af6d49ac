"""Members, roles and sharing. What a home already holds becomes private to its owner."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "member",
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("role", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_member_project_id"), ondelete="CASCADE"),
        sa.ForeignKeyConstraint(["user_id"], ["user.id"], name=op.f("fk_member_user_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "project_id", name=op.f("pk_member")),
    )
    op.create_index(op.f("ix_member_project_id"), "member", ["project_id"], unique=False)
    op.create_table(
        "role",
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("permissions", sa.Text(), nullable=False),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_role_project_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("project_id", "name", name=op.f("pk_role")),
    )
    op.add_column("chatmessage", sa.Column("private_to", sa.String(), nullable=True))
    op.add_column("memory", sa.Column("private_to", sa.String(), nullable=True))
    op.add_column("task", sa.Column("sharing", sa.String(), nullable=False, server_default="private"))
    op.add_column("task", sa.Column("shown_title", sa.String(), nullable=False, server_default=""))
    op.add_column("task", sa.Column("folded_shown_title", sa.String(), nullable=False, server_default=""))
    op.create_index(
        op.f("ix_task_project_id_owner_id_position"), "task", ["project_id", "owner_id", "position"], unique=False
    )
    op.create_index(
        op.f("ix_task_project_id_sharing_position"), "task", ["project_id", "sharing", "position"], unique=False
    )
    first_user = '(SELECT id FROM "user" ORDER BY created_at LIMIT 1)'
    owner = "(SELECT owner_id FROM task WHERE task.id = memory.task_id)"
    op.execute(f"UPDATE memory SET private_to = coalesce({owner}, {first_user})")
    op.execute(f"UPDATE chatmessage SET private_to = {first_user} WHERE task_ids = '[]'")
