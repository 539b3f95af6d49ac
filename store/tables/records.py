"""What came of a task."""

from datetime import datetime
from typing import Any

from sqlalchemy import Index, UniqueConstraint
from sqlmodel import Field, SQLModel

from domain.commands import CommandKind
from domain.events import EventType
from domain.outcomes import Outcome, Usage
from domain.status import Status
from domain.workspace import Base, Change
from store.tables.columns import choice, partial_index, random_id, task_id, value

# Most events are lines of output. A query gets the index of the rest only by repeating this.
NOT_OUTPUT = "type != 'output'"


class Command(SQLModel, table=True):
    __table_args__ = (
        UniqueConstraint("task_id", "signal_id"),
        partial_index("ix_command_pending", "task_id", where="applied_at IS NULL"),
    )

    task_id: int = task_id(primary_key=True)
    number: int = Field(primary_key=True)
    kind: CommandKind = choice(CommandKind)
    # Set when it came from the Temporal UI.
    signal_id: str | None = None
    # So that a signal which is sent late is still in its request's trace.
    trace: str | None = None
    created_at: datetime
    signalled_at: datetime | None = None
    applied_at: datetime | None = None


class Run(SQLModel, table=True):
    id: str = random_id("run")
    task_id: int = task_id(index=True)
    number: int
    agent_id: str | None = Field(default=None, foreign_key="agent.id")
    usage: Usage = value(Usage, default=Usage())
    result: str | None = None
    # Where the task stood before, in case the run is withdrawn before its first turn.
    before: Status | None = value(Status, default=None)
    started_at: datetime
    ended_at: datetime | None = None


class Turn(SQLModel, table=True):
    """An open turn is a slot of its agent."""

    __table_args__ = (
        partial_index("ix_turn_open", "task_id", where="ended_at IS NULL", unique=True),
        partial_index("ix_turn_ended", "agent_id", "ended_at", where="ended_at IS NOT NULL"),
    )

    task_id: int = task_id(primary_key=True)
    number: int = Field(primary_key=True)
    run_id: str
    # None for a turn that took place on another server.
    agent_id: str | None = Field(foreign_key="agent.id")
    account_id: str | None = None
    # Trouble with an account that has been renewed since is not held against it.
    account_version: int | None = None
    model: str | None = None
    prompt: str
    briefing: bool
    continuing: bool
    # The turn before it left its agent warm.
    inherits_processes: bool
    # The turn before it in the conversation, or -1.
    follows: int
    # A rewind has left it out of the conversation.
    rewound: bool = False
    retelling: bool = False
    # For a new conversation, this stands for the turn and all before it.
    handoff: str | None = None
    # The latest turn before it in the conversation whose prompt reached an agent, or -1.
    last_delivered: int
    # Every commit names the revision that it builds on, which shuts out a stale worker.
    revision: int = 0
    # The driver's own record of where it is: launch, journal cursor, conversation. Each turn inherits the last one's.
    bookmark: dict[str, Any] = value(dict[str, Any], default={})
    delivered: bool = False
    recoveries: int = 0
    # How often it has gone on on another machine.
    moves: int = 0
    # Its processes freeze when their worker falls silent, so it may be taken over.
    leased: bool = False
    active_seconds: float = 0
    usage: Usage = value(Usage, default=Usage())
    outcome: Outcome | None = value(Outcome, default=None)
    checkpoint: str | None = None
    checkpoint_failed: bool = False
    # Set at its end if its files can be brought back. They are those of the checkpoint, or none.
    bases: list[Base] | None = value(list[Base], default=None)
    started_at: datetime
    ended_at: datetime | None = None


class Message(SQLModel, table=True):
    """The conversation of an agent whose loop runs in the worker. Sealed, not redacted: the model needs it whole."""

    task_id: int = task_id(primary_key=True)
    number: int = Field(primary_key=True)
    turn: int
    sealed: bytes


class Result(SQLModel, table=True):
    """What the latest checkpoint holds."""

    task_id: int = task_id(primary_key=True)
    summary: str | None = None
    commit_message: str | None = None
    changes: list[Change] = value(list[Change], default=[])


class Landing(SQLModel, table=True):
    """A landing that has been asked for and has not ended."""

    id: str = random_id("lnd")
    task_id: int = task_id(unique=True)
    checkpoint: str
    message: str
    actor: str


class EventRow(SQLModel, table=True):
    __tablename__ = "event"
    __table_args__ = (
        UniqueConstraint("task_id", "seq"),
        Index(None, "project_id", "id"),
        partial_index("ix_event_not_output", "task_id", "seq", where=NOT_OUTPUT),
        {"sqlite_autoincrement": True},
    )

    id: int = Field(default=None, primary_key=True)
    project_id: str
    # No foreign key: the event that announces a deletion outlives its task.
    task_id: int
    seq: int
    turn: int | None = None
    type: EventType = choice(EventType)
    text: str | None = None
    data: dict[str, Any] | None = value(dict[str, Any], default=None)
    at: datetime
