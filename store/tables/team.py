"""How a project's people and agents work together."""

from datetime import datetime

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from domain.chat import ChatKind
from domain.memory import DecisionState, MemoryKind
from store.tables.columns import choice, partial_index, project_id, task_id, value


class Dependency(SQLModel, table=True):
    task_id: int = task_id(primary_key=True)
    prerequisite_id: int = Field(foreign_key="task.id", ondelete="CASCADE", primary_key=True, index=True)


class ChatMessage(SQLModel, table=True):
    __table_args__ = (
        Index(None, "project_id", "id"),
        Index(None, "project_id", "kind", "id"),
        {"sqlite_autoincrement": True},
    )

    id: int = Field(default=None, primary_key=True)
    project_id: str = project_id()
    kind: ChatKind = choice(ChatKind)
    author: str
    text: str
    # The tasks that it is about.
    task_ids: list[int] = value(list[int], default=[])
    # For one about no task: see `domain.sharing.private_to`.
    private_to: str | None = None
    at: datetime


class Consultation(SQLModel, table=True):
    """A question to a lead that has no answer yet. The task that puts it has the negative of this id."""

    __table_args__ = ({"sqlite_autoincrement": True},)

    id: int = Field(default=None, primary_key=True)
    project_id: str = Field(foreign_key="project.id", index=True)
    # Either a message to split into tasks, or a run of a task to review.
    message_id: int | None = None
    reviewed_id: int | None = None
    reviewed_run: str | None = None
    # Or a fork to write a handoff for. With none of the three, it is a judge's.
    fork_id: int | None = None


class Memory(SQLModel, table=True):
    """A migration keeps `text` in a full-text index."""

    __table_args__ = (
        Index(None, "project_id", "kind", "id"),
        partial_index("ix_memory_decisions", "state", "project_id", where="state IS NOT NULL"),
        {"sqlite_autoincrement": True},
    )

    id: int = Field(default=None, primary_key=True)
    project_id: str = project_id()
    # No foreign key: what was learned outlives the task.
    task_id: int | None = Field(default=None, index=True)
    # It follows the task's sharing: see `domain.sharing.private_to`.
    private_to: str | None = None
    kind: MemoryKind = choice(MemoryKind)
    text: str
    state: DecisionState | None = choice(DecisionState, default=None)
    created_at: datetime
