"""Index a member's newest tasks"""

from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.create_index(op.f("ix_task_project_id_owner_id_id"), "task", ["project_id", "owner_id", "id"], unique=False)
    op.create_index(op.f("ix_task_project_id_sharing_id"), "task", ["project_id", "sharing", "id"], unique=False)
