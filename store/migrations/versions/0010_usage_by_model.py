"""The ledger names the model, and an agent's latest turn is found by an index."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

# A run that switched models, or whose task is gone, cannot be divided after the fact.
_MODEL = """
UPDATE spending SET model = coalesce((
    SELECT min(coalesce(turn.model, agent.provider || ' default')) FROM turn JOIN agent ON agent.id = turn.agent_id
    WHERE turn.task_id = spending.task_id AND turn.run_id = spending.run_id AND turn.agent_id = spending.agent_id
    GROUP BY turn.run_id HAVING count(DISTINCT coalesce(turn.model, '')) = 1
), 'unknown')
"""


def upgrade() -> None:
    op.add_column("spending", sa.Column("model", sa.String(), nullable=True))
    op.execute(_MODEL)
    with op.batch_alter_table("spending") as table:
        table.alter_column("model", existing_type=sa.String(), nullable=False)
        table.drop_constraint(op.f("pk_spending"), type_="primary")
        table.create_primary_key(op.f("pk_spending"), ["run_id", "agent_id", "day", "model"])
    ended = sa.text("ended_at IS NOT NULL")
    op.create_index("ix_turn_ended", "turn", ["agent_id", "ended_at"], sqlite_where=ended, postgresql_where=ended)
