from datetime import datetime
from typing import Any

from sqlalchemy import Index
from sqlmodel import Field, SQLModel

from domain.access import Sharing
from domain.app_servers import AppServer
from domain.checks import CheckResult
from domain.editors import Editors
from domain.forks import Forking
from domain.headway import Headway
from domain.keys import task_key
from domain.landing import LandingStatus
from domain.outcomes import Usage
from domain.packages import Provenance
from domain.projects import Priority, SandboxKind, TaskKind
from domain.pulls import Pull
from domain.status import Column, State, Status
from domain.upkeep import Upkeep
from domain.variants import Pick
from domain.workspace import Base
from store.tables.columns import choice, partial_index, random_id, task_id, value


class Task(SQLModel, table=True):
    __table_args__ = (
        Index(None, "project_id", "position"),
        Index(None, "project_id", "id"),
        Index(None, "project_id", "column", "position"),
        Index(None, "project_id", "owner_id", "position"),
        Index(None, "project_id", "owner_id", "id"),
        Index(None, "project_id", "sharing", "position"),
        Index(None, "project_id", "sharing", "id"),
        Index(None, "column", "position"),
        Index(None, "state", "position"),
        Index(None, "agent_id", "position"),
        partial_index("ix_task_line", "agent_id", "project_id", "rank", "position", where="in_line_since IS NOT NULL"),
        partial_index("ix_task_ready", "agent_id", "project_id", "rank", "position", where="ready_since IS NOT NULL"),
        partial_index("ix_task_tended", "id", where="tended_since IS NOT NULL"),
        partial_index("ix_task_placed", "worker_id", where="worker_id IS NOT NULL"),
        partial_index("ix_task_attached", "id", where="editors IS NOT NULL"),
        partial_index("ix_task_forks", "forked_from", where="forked_from IS NOT NULL"),
        partial_index("ix_task_variants", "group_id", where="group_id IS NOT NULL"),
        partial_index("ix_task_launched", "objective_id", where="objective_id IS NOT NULL"),
        # A deleted task's key is never given to another.
        {"sqlite_autoincrement": True},
    )

    id: int = Field(default=None, primary_key=True)
    project_id: str = Field(foreign_key="project.id")
    owner_id: str = Field(foreign_key="user.id")
    agent_id: str | None = Field(default=None, foreign_key="agent.id")
    account_id: str | None = Field(default=None, foreign_key="account.id", ondelete="SET NULL")
    parent_id: int | None = Field(default=None, foreign_key="task.id", ondelete="SET NULL", index=True)

    # No foreign keys: a task outlives what it was made from.
    forked_from: int | None = None
    resubmitted_from: int | None = None
    objective_id: str | None = None
    forking: Forking | None = value(Forking, default=None)
    # The ids of people's own secrets that may have come along with what it was made from.
    carried_secrets: list[str] | None = value(list[str], default=None)
    # Its group of variants, and its place among the tabs.
    group_id: str | None = None
    tab: int = 0
    pick: Pick | None = choice(Pick, default=None)

    kind: TaskKind = choice(TaskKind, default=TaskKind.WORK)
    sharing: Sharing = choice(Sharing, default=Sharing.PRIVATE)
    title: str
    # The title as viewers get it, redacted. It is kept up only while the task is not private.
    shown_title: str = ""
    description: str = ""
    acceptance_criteria: list[str] = value(list[str], default=[])
    # A copy of its rows in `dependency`.
    prerequisite_ids: list[int] = value(list[int], default=[])
    priority: Priority = choice(Priority, default=Priority.NORMAL)
    position: float = Field(index=True)
    base_branches: dict[str, str] = value(dict[str, str], default={})
    variables: dict[str, str] = value(dict[str, str], default={})
    model: str | None = None
    effort: str | None = None
    details: dict[str, Any] = value(dict[str, Any], default={})
    links: list[str] = value(list[str], default=[])
    version: int = 1

    status: Status = value(Status, default=Status())
    # Copies, for filters and their indexes.
    column: Column = choice(Column, default=Column.TODO)
    state: State = choice(State, default=State.IDLE)
    rank: int = 0
    folded_title: str = ""
    folded_shown_title: str = ""

    run_id: str | None = None
    runs: int = 0
    turns: int = 0
    events: int = 0
    commands: int = 0
    needs_briefing: bool = True
    # Its last turn was cut short by a provider or a budget, and the next one takes it up.
    needs_continuing: bool = False
    # The turn that the conversation goes on from, where a rewind or a fork has chosen one. Otherwise it is the latest.
    head: int | None = None
    # Its next turn is told the conversation so far, even if the provider keeps none.
    needs_retelling: bool = False
    approve_later_runs: bool = False
    # For a child that an agent made.
    wakes_parent: bool = False
    inherits_approval: bool = False
    # Counted since a person last started it or sent it something.
    self_wakes: int = 0
    check_retries: int = 0
    returns: int = 0
    question: str | None = None
    revision_note: str | None = None
    reviewed_run: str | None = None
    checks: list[CheckResult] = value(list[CheckResult], default=[])
    # Set while autopilot may take it, while it waits for a slot, and while it has a workflow.
    ready_since: datetime | None = None
    in_line_since: datetime | None = None
    tended_since: datetime | None = None
    idle_since: datetime | None = None
    # The first run of the workflow that last advanced it.
    workflow_run: str | None = None
    # That workflow was last told to wait, so it is doing nothing to the sandbox.
    parked: bool = False

    # The machine that has its sandbox, or is about to make it.
    worker_id: str | None = None
    sandbox: SandboxKind | None = choice(SandboxKind, default=None)
    # The sandbox in which the project's set-up command has succeeded.
    set_up_in: str | None = None
    upkeep: Upkeep | None = value(Upkeep, default=None)
    app_server: AppServer | None = value(AppServer, default=None)
    editors: Editors | None = value(Editors, default=None)
    # Set while a person may have changed its files since the last checkpoint.
    edited_at: datetime | None = None
    imported: Provenance | None = value(Provenance, default=None)
    bases: list[Base] | None = value(list[Base], default=None)
    checkpoint: str | None = None
    changed_files: int = 0
    additions: int = 0
    deletions: int = 0
    # The run in which the agent last changed its summary.
    summarised_in: str | None = None
    landing: LandingStatus | None = value(LandingStatus, default=None)
    landed_checkpoint: str | None = None
    pull_requests: list[Pull] | None = value(list[Pull], default=None)
    # The follow-up whose turn begins by moving the work onto the newest commit of its base branch.
    updating_follow_up: str | None = None

    usage: Usage = value(Usage, default=Usage())
    headway: Headway | None = value(Headway, default=None)
    latest_update: str | None = None
    last_activity_at: datetime | None = None
    created_at: datetime
    deleted_at: datetime | None = None

    @property
    def key(self) -> str:
        return task_key(self.id)

    @property
    def last_turn(self) -> int:
        return self.turns - 1 if self.head is None else self.head

    @property
    def is_work(self) -> bool:
        return self.kind is TaskKind.WORK


class FollowUp(SQLModel, table=True):
    __table_args__ = (
        Index(None, "task_id", "turn", "due_at", "position"),
        partial_index("ix_followup_due", "due_at", where="due_at IS NOT NULL"),
    )

    id: str = random_id("fup")
    task_id: int = task_id()
    # None for one from an agent, or from Stoker.
    author_id: str | None = Field(default=None, foreign_key="user.id")
    # Its own task's agent sent it, as a wake-up.
    from_itself: bool = False
    # A person sent it, but Stoker wrote it, with the output of checks. Viewers do not get its text.
    quotes_logs: bool = False
    text: str
    model: str | None = None
    position: int
    # It goes into the very next turn, past the queue and any hold on it.
    immediate: bool = False
    # The run that it starts needs no approval.
    approved: bool = False
    # It has put the queue on hold, as its author had lost access. Whoever sends the queue on answers for it.
    lapsed: bool = False
    send_at: datetime | None = None
    # The same, until it joins the queue.
    due_at: datetime | None = None
    # The turn that took it. None while it waits.
    turn: int | None = None
    version: int = 1
    created_at: datetime


class Note(SQLModel, table=True):
    id: int = Field(default=None, primary_key=True)
    task_id: int = task_id(index=True)
    # None for one from a lead, or from Stoker.
    author_id: str | None = Field(default=None, foreign_key="user.id")
    text: str
    turn: int | None = None
    # It tells the agent of a rewind, and a later rewind takes it back unless it has been sent.
    of_rewind: bool = False


class Attachment(SQLModel, table=True):
    id: str = random_id("att")
    owner_id: str = Field(foreign_key="user.id")
    # None between the upload and its use.
    task_id: int | None = task_id(default=None, index=True)
    follow_up_id: str | None = Field(default=None, foreign_key="followup.id", ondelete="SET NULL", index=True)
    message_id: int | None = Field(default=None, foreign_key="chatmessage.id", ondelete="CASCADE", index=True)
    objective_id: str | None = Field(default=None, foreign_key="objective.id", ondelete="CASCADE", index=True)
    # Copies that were passed on share the first one's bytes.
    blob: str
    name: str
    size: int
    turn: int | None = None
    created_at: datetime
