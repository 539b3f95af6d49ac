"""Give objectives an order, which begins as the newest first"""

import sqlalchemy as sa
from alembic import op

revision = "0024"
down_revision = "0023"


def upgrade() -> None:
    op.add_column("objective", sa.Column("position", sa.Float(), nullable=False, server_default="0"))
    ids = op.get_bind().scalars(sa.text("SELECT id FROM objective ORDER BY created_at DESC, id"))
    if places := [{"id": id, "position": position} for position, id in enumerate(ids)]:
        op.get_bind().execute(sa.text("UPDATE objective SET position = :position WHERE id = :id"), places)
    op.create_index(op.f("ix_objective_position"), "objective", ["position"])
