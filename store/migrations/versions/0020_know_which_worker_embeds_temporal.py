"""Know which worker embeds Temporal"""

import sqlalchemy as sa
from alembic import op

revision = "0020"
down_revision = "0019"


def upgrade() -> None:
    op.add_column("worker", sa.Column("own_temporal", sa.Boolean(), nullable=False, server_default=sa.false()))
