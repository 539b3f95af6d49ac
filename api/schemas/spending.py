from datetime import date, datetime
from typing import Annotated

from pydantic import ConfigDict, Field

from api.schemas.common import Body, Id, UsageView, View
from domain.budgets import Per, Spent

Money = Annotated[float, Field(gt=0, le=1e9)]
Tokens = Annotated[int, Field(gt=0, le=10**15)]
Seconds = Annotated[int, Field(gt=0, le=10**9, description="Of agents' work, not counting set-up and pauses.")]


class BudgetEdit(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"max_cost_usd": 50}]})

    max_cost_usd: Money | None = None
    max_tokens: Tokens | None = None
    max_seconds: Seconds | None = None


class NewBudget(BudgetEdit):
    model_config = ConfigDict(
        json_schema_extra={
            "examples": [
                {"project_id": "prj_5f2c9a1e", "per": "day", "max_cost_usd": 20},
                {"task": "TA-12", "per": "task", "max_tokens": 2_000_000},
            ]
        }
    )

    project_id: Id | None = None
    agent_id: Id | None = None
    task: Id | None = Field(None, description="A key. The budget covers that task's descendants too.")
    per: Per


class BudgetView(View):
    id: str
    project_id: str | None
    agent_id: str | None
    task: str | None
    per: Per
    max_cost_usd: float | None
    max_tokens: int | None
    max_seconds: int | None
    spent: Spent | None = Field(description="Null when each run or task has the budget to itself.")
    version: int
    created_at: datetime


class UsageLine(View):
    group: str = Field(description="A task's key, an agent's or project's id, a model, or a day.", examples=["TA-12"])
    name: str | None = Field(description="The task's title, or the agent's or project's name.")
    usage: UsageView
    known_cost_usd: float = Field(description="Without the calls whose price is unknown.")
    seconds: float


Day = Annotated[date | None, Field(description="In UTC, and included.")]
