from datetime import datetime
from typing import Any

from sqlalchemy import UniqueConstraint
from sqlmodel import Field, SQLModel

from store.tables.columns import random_id, value


class Recurring(SQLModel, table=True):
    id: str = random_id("rec")
    # None once it or its project is deleted. The row goes when its Schedule has.
    project_id: str | None = Field(foreign_key="project.id", ondelete="SET NULL", index=True)
    owner_id: str = Field(foreign_key="user.id")
    cron: str
    time_zone: str
    paused: bool = False
    # The fields of each task that it makes.
    template: dict[str, Any] = value(dict[str, Any])
    # Since when its times have been what they are. Nothing earlier is caught up on.
    timed_since: datetime
    version: int = 1
    created_at: datetime


class Firing(SQLModel, table=True):
    """What came of one of a recurring task's times: a task, or the reason for none."""

    __table_args__ = (UniqueConstraint("recurring_id", "due_at"),)

    id: int = Field(default=None, primary_key=True)
    recurring_id: str = Field(foreign_key="recurring.id", ondelete="CASCADE")
    due_at: datetime
    # Who ran it by hand.
    by: str | None = None
    # No foreign key: the record outlives the task.
    task_id: int | None = Field(default=None, index=True)
    skipped: str | None = None
