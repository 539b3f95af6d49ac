"""Records who holds an editor's link, whose secrets a task carries, and who could see an erased task."""

import json
from collections import defaultdict

import sqlalchemy as sa
from alembic import op

revision = "0017"
down_revision = "0016"


def upgrade() -> None:
    op.create_table(
        "erased",
        sa.Column("task_id", sa.Integer(), autoincrement=False, nullable=False),
        sa.Column("project_id", sa.String(), nullable=False),
        sa.Column("owner_id", sa.String(), nullable=False),
        sa.Column("sharing", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["user.id"], name=op.f("fk_erased_owner_id")),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=op.f("fk_erased_project_id"), ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("task_id", name=op.f("pk_erased")),
    )
    op.create_index(op.f("ix_erased_project_id"), "erased", ["project_id"])
    op.add_column("followup", sa.Column("lapsed", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("question", sa.Column("counts", sa.Text(), nullable=False, server_default="[]"))
    op.add_column("task", sa.Column("carried_secrets", sa.Text(), nullable=True))
    op.add_column("task", sa.Column("editors", sa.Text(), nullable=True))
    attached = sa.text("editors IS NOT NULL")
    op.create_index("ix_task_attached", "task", ["id"], sqlite_where=attached, postgresql_where=attached)
    _carry_secrets(op.get_bind())
    _mark_imported_comments(op.get_bind())


def _carry_secrets(sql: sa.Connection) -> None:
    """A task that was made from another keeps those of everyone who owns a task in its project."""
    by_project = defaultdict(list)
    owned = "SELECT DISTINCT task.project_id, secret.id FROM secret JOIN task ON task.owner_id = secret.owner_id"
    for project_id, secret_id in sql.execute(sa.text(owned)).all():
        by_project[project_id].append(secret_id)
    carry = sa.text(
        "UPDATE task SET carried_secrets = :ids WHERE project_id = :project AND "
        "(forked_from IS NOT NULL OR resubmitted_from IS NOT NULL OR prerequisite_ids != '[]' OR id < 0)"
    )
    for project_id, ids in by_project.items():
        sql.execute(carry, {"ids": json.dumps(sorted(ids)), "project": project_id})


def _mark_imported_comments(sql: sa.Connection) -> None:
    """Only those are in no project's stream."""
    found = sql.execute(sa.text("SELECT id, data FROM event WHERE project_id = '' AND type = 'comment'")).all()
    for event_id, data in found:
        marked = json.dumps(json.loads(data) | {"imported": True, "user_id": None, "mentions": []})
        sql.execute(sa.text("UPDATE event SET data = :data WHERE id = :id"), {"data": marked, "id": event_id})
