"""Know which follow-ups quote logs"""

import sqlalchemy as sa
from alembic import op

revision = "0022"
down_revision = "0021"


def upgrade() -> None:
    op.add_column("followup", sa.Column("quotes_logs", sa.Boolean(), nullable=False, server_default=sa.false()))
    op.execute("UPDATE followup SET quotes_logs = TRUE WHERE text LIKE 'Your pull request has failed checks %'")
