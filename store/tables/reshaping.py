"""Rewinds, groups of variants with their judgments, and objectives."""

from datetime import datetime
from typing import Any

from sqlmodel import Field, SQLModel

from domain.beginnings import Files
from domain.rewinds import Position
from domain.variants import Entrant, JudgmentState
from store.tables.columns import choice, project_id, random_id, task_id, value


class Rewind(SQLModel, table=True):
    """Undoing a rewind is one too, so that nothing is ever out of reach."""

    task_id: int = task_id(primary_key=True)
    number: int = Field(primary_key=True)
    turn: int
    files: bool
    reason: str | None = None
    actor: str
    before: Position = value(Position)
    undoes: int | None = None
    undone: bool = False
    at: datetime


class Group(SQLModel, table=True):
    """Its variants are the tasks with its id. It goes with the last of them."""

    __tablename__ = "variantgroup"

    id: str = random_id("grp")
    project_id: str = project_id(index=True)
    name: str
    version: int = 1
    created_at: datetime


class Judgment(SQLModel, table=True):
    id: str = random_id("jdg")
    group_id: str = Field(foreign_key="variantgroup.id", ondelete="CASCADE", index=True)
    owner_id: str = Field(foreign_key="user.id")
    agent_id: str = Field(foreign_key="agent.id")
    criteria: str = ""
    state: JudgmentState = choice(JudgmentState, default=JudgmentState.WAITING, index=True)
    # The hidden task that puts the question, while it does.
    judge_id: int | None = None
    # In the order of the tabs, and once it is done the best first.
    entrants: list[Entrant] = value(list[Entrant], default=[])
    # The judge's conclusion, or why there is none.
    summary: str | None = None
    created_at: datetime
    ended_at: datetime | None = None


class Objective(SQLModel, table=True):
    """Instructions to launch tasks from. Its fields are named as a task's are."""

    id: str = random_id("obj")
    project_id: str = project_id(index=True)
    owner_id: str = Field(foreign_key="user.id")
    title: str
    description: str = ""
    acceptance_criteria: list[str] = value(list[str], default=[])
    agent_ids: list[str] = value(list[str], default=[])
    base_branches: dict[str, str] = value(dict[str, str], default={})
    variables: dict[str, str] = value(dict[str, str], default={})
    model: str | None = None
    effort: str | None = None
    details: dict[str, Any] = value(dict[str, Any], default={})
    links: list[str] = value(list[str], default=[])
    # What its tasks begin with in place of fresh clones. The checkpoint is in a store named after the objective's id.
    files: Files | None = value(Files, default=None)
    position: float = Field(index=True)
    version: int = 1
    created_at: datetime
