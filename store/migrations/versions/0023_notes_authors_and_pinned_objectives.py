"""Know who wrote a note, and who has pinned or snoozed an objective"""

import sqlalchemy as sa
from alembic import op

revision = "0023"
down_revision = "0022"


def upgrade() -> None:
    op.add_column("note", sa.Column("author_id", sa.String(), nullable=True))
    with op.batch_alter_table("note") as batch:
        batch.create_foreign_key(op.f("fk_note_author_id"), "user", ["author_id"], ["id"])
    op.create_table(
        "objectivepin",
        sa.Column("objective_id", sa.String(), nullable=False),
        sa.Column("user_id", sa.String(), nullable=False),
        sa.Column("snoozed_until", sa.DateTime(timezone=True), nullable=True),
        sa.ForeignKeyConstraint(
            ["objective_id"], ["objective.id"], name=op.f("fk_objectivepin_objective_id"), ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(["user_id"], ["user.id"], name=op.f("fk_objectivepin_user_id")),
        sa.PrimaryKeyConstraint("objective_id", "user_id", name=op.f("pk_objectivepin")),
    )
