from datetime import datetime

from sqlmodel import Field, SQLModel

from domain.pulls import Feedback
from store.tables.columns import task_id, value


class PullWatch(SQLModel, table=True):
    """How a task's pull requests are followed. What they show is on the task."""

    task_id: int = task_id(primary_key=True)
    # A landing changes it, so that a look that began before is not stored.
    revision: int = 0
    # None once all are merged or closed.
    due_at: datetime | None = Field(default=None, index=True)
    # GitHub has asked for no request before this.
    limited_until: datetime | None = None
    changed_at: datetime
    unsent: list[Feedback] = value(list[Feedback], default=[])
    sent_ids: list[str] = value(list[str], default=[])
    # How often feedback has gone to the agent with nobody asking.
    rounds: int = 0
    # The run that such feedback started, until its work is pushed.
    answering_run: str | None = None
