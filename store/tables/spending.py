from datetime import date, datetime

from sqlalchemy import BigInteger, Index
from sqlmodel import Field, SQLModel

from domain.budgets import Amounts, Per
from store.tables.columns import choice, random_id, task_id


class Budget(SQLModel, table=True):
    """It belongs to exactly one project, agent or task."""

    id: str = random_id("bud")
    project_id: str | None = Field(default=None, foreign_key="project.id", ondelete="CASCADE", index=True)
    agent_id: str | None = Field(default=None, foreign_key="agent.id", index=True)
    task_id: int | None = task_id(default=None, index=True)
    per: Per = choice(Per)
    max_cost_usd: float | None = None
    max_tokens: int | None = Field(default=None, sa_type=BigInteger)
    max_seconds: int | None = None
    version: int = 1
    created_at: datetime

    @property
    def limit(self) -> Amounts:
        return Amounts(self.max_cost_usd, self.max_tokens, self.max_seconds)


class Spending(SQLModel, table=True):
    """What one agent used in one run, day and model. It has no foreign keys: deleting a task gives nothing back."""

    __table_args__ = (Index(None, "project_id", "day"), Index(None, "agent_id", "day"))

    run_id: str = Field(primary_key=True)
    agent_id: str = Field(primary_key=True)
    day: date = Field(primary_key=True)
    # The one that was chosen, or else as in "codex default".
    model: str = Field(primary_key=True)
    project_id: str
    task_id: int = Field(index=True)
    input_tokens: int = Field(sa_type=BigInteger)
    output_tokens: int = Field(sa_type=BigInteger)
    cache_read_tokens: int = Field(sa_type=BigInteger)
    cache_write_tokens: int = Field(sa_type=BigInteger)
    known_cost_usd: float
    unpriced_calls: int
    seconds: float


class Descent(SQLModel, table=True):
    """Each of a task's ancestors. It outlives the descendant, whose spending still counts against them."""

    ancestor_id: int = task_id(primary_key=True)
    task_id: int = Field(primary_key=True, index=True)
