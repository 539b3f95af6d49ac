from datetime import datetime
from operator import attrgetter
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, ConfigDict, Field, JsonValue, StringConstraints
from pydantic_core import PydanticSerializationError, from_json, to_json

from api.schemas.access import AtLaunch
from api.schemas.common import (
    ONE_LINE,
    AttachmentIds,
    Body,
    Branch,
    Id,
    Line,
    Name,
    Prompt,
    Prose,
    UsageView,
    Variables,
    View,
    optional,
)
from api.schemas.lineage import Lineage
from domain.access import Permission, Sharing
from domain.actions import TaskAction
from domain.checks import CheckResult
from domain.headway import Headway
from domain.keys import task_key
from domain.landing import LandingStatus
from domain.limits import KIB, MAX_REPOSITORIES, MAX_TITLE_CHARS
from domain.packages import Provenance
from domain.permissions import Permissions
from domain.projects import Priority, SandboxKind
from domain.pulls import Pull
from domain.status import Column, Hold, State
from domain.upkeep import SandboxLife
from domain.workspace import Base
from store.board import CardRow
from store.tables import Task

_MAX_METADATA_BYTES = 64 * KIB
_USAGE_FIELDS = tuple(UsageView.model_fields)
_read_usage = attrgetter(*_USAGE_FIELDS)


def _check_metadata(metadata: dict[str, Any]) -> dict[str, Any]:
    try:
        size = len(text := to_json(metadata))
    except PydanticSerializationError:
        raise ValueError("it holds text that is not valid Unicode, or is nested too deeply.") from None
    if size > _MAX_METADATA_BYTES:
        raise ValueError(f"it may be {_MAX_METADATA_BYTES // KIB} KiB at most.")
    try:
        from_json(text, allow_inf_nan=False)
    except ValueError:
        raise ValueError("it holds NaN or an infinite number, or is nested too deeply.") from None
    return metadata


Title = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MAX_TITLE_CHARS), ONE_LINE]
BaseBranches = Annotated[dict[Name, Branch], Field(max_length=MAX_REPOSITORIES, description="By repository name.")]
Effort = Literal["low", "medium", "high", "xhigh", "max"]
Metadata = Annotated[dict[str, JsonValue], AfterValidator(_check_metadata)]
Criteria = Annotated[list[Line], Field(max_length=100)]
Prerequisites = Annotated[list[Id], Field(max_length=100, description="The keys of tasks that must be Done first.")]
Links = Annotated[list[Line], Field(max_length=100)]


class NewTask(Body):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"project_id": "prj_5f2c9a1e", "title": "Fix the flaky test", "start": True}]}
    )

    project_id: Id
    title: Title
    description: Prose = ""
    acceptance_criteria: Criteria = []
    depends_on: Prerequisites = []
    agent_id: Id | None = Field(None, description="By default, the first member of the project who is idle.")
    account_id: Id | None = Field(None, description="By default, the agent's.")
    parent: Id | None = Field(None, description="A key. The new task counts against that one's budgets.")
    start: bool = False
    sharing: AtLaunch | None = Field(None, description="By default its parent's, or else the project's.")
    priority: Priority = Priority.NORMAL
    attachment_ids: AttachmentIds = []
    base_branches: BaseBranches = {}
    variables: Variables = {}
    model: Name | None = None
    effort: Effort | None = None
    metadata: Metadata = {}
    links: Links = []


class TaskEdit(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"column": "done"}, {"before": "TA-7"}]})

    title: Title = optional()
    description: Prose = optional()
    acceptance_criteria: Criteria = optional()
    depends_on: Prerequisites = optional()
    agent_id: Id | None = Field(None, description="An agent of another provider is told the history so far.")
    account_id: Id | None = Field(None, description="The conversation stays as it is.")
    priority: Priority = optional()
    column: Column = optional()
    before: Id | None = Field(None, description="Put the card just before this task in board order; null puts it last.")
    base_branches: BaseBranches = optional()
    variables: Variables = optional()
    model: Name | None = None
    effort: Effort | None = None
    metadata: Metadata = optional()
    links: Links = optional()


def as_columns(fields: dict[str, Any]) -> dict[str, Any]:
    """SQLAlchemy keeps the name `metadata` for itself."""
    return {"details" if name == "metadata" else name: value for name, value in fields.items()}


class LandingRequest(Body):
    model_config = ConfigDict(json_schema_extra={"examples": [{"message": "Retry the upload once"}]})

    message: Prompt | None = Field(None, description="By default the agent's proposal, or else the task's title.")


class Card(View):
    key: str = Field(examples=["TA-12"])
    project_id: str
    agent_id: str | None
    title: str
    priority: Priority
    position: float
    sharing: Sharing
    allowed: list[Permission] = Field(description="What the caller may do to it.")
    movable_to: list[Column] = Field(description="The columns that the caller's permissions let them put it in.")
    column: Column
    state: State
    hold: Hold | None
    reason: str | None = Field(description="Why the task is not moving, and what would move it.")
    waiting_until: datetime | None
    usage: UsageView
    blocked_by: list[str] = Field(description="The tasks that must be Done before it starts.")
    has_revision_note: bool
    asking: bool = Field(description="Its agent waits for an answer.")
    headway: Headway | None = Field(description="While a turn is open.")
    changed_files: int
    additions: int
    deletions: int
    pull_requests: list[Pull] | None
    latest_update: str | None
    last_activity_at: datetime | None
    created_at: datetime
    version: int


def card_fields(task: Task | CardRow) -> dict[str, Any]:
    """A Card as plain values. Building a hundred models would take most of the time that the board's page takes."""
    status = task.status
    return {
        "key": task_key(task.id),
        "project_id": task.project_id,
        "agent_id": task.agent_id,
        "title": task.title,
        "priority": task.priority,
        "position": task.position,
        "sharing": task.sharing,
        "column": status.column,
        "state": status.state,
        "hold": status.hold,
        "reason": status.reason,
        "waiting_until": status.wake_at,
        "usage": dict(zip(_USAGE_FIELDS, _read_usage(task.usage), strict=True)),
        "blocked_by": [*map(task_key, status.blocked_by)],
        "has_revision_note": task.revision_note is not None,
        "asking": status.asking,
        "headway": task.headway,
        "changed_files": task.changed_files,
        "additions": task.additions,
        "deletions": task.deletions,
        "pull_requests": task.pull_requests,
        "latest_update": task.latest_update,
        "last_activity_at": task.last_activity_at,
        "created_at": task.created_at,
        "version": task.version,
    }


class TaskView(Lineage, Card):
    actions: dict[TaskAction, str | None] = Field(description="Null for an action that is allowed now, or why not.")
    description: str
    acceptance_criteria: list[str]
    depends_on: list[str]
    checks: list[CheckResult] = Field(description="From its latest turn.")
    revision_note: str | None = Field(description="Why the lead last sent it back.")
    question: str | None = Field(description="What its agent waits to be told.")
    owner_id: str
    owner: str = Field(description="Their name.")
    account_id: str | None
    parent: str | None
    permissions: Permissions | None = Field(description="Its agent's: what a run that is approved may do.")
    approve_later_runs: bool
    redirect: str | None = Field(description="How a redirect goes on with its agent's provider.")
    run_id: str | None = Field(description="The present run, or else the latest.")
    turns: int
    last_seq: int = Field(description="The number of its latest event.")
    queue_held: bool
    base_branches: dict[str, str]
    bases: list[Base] | None = Field(description="Where each repository started, once the workspace is made.")
    variables: dict[str, str]
    model: str | None
    effort: str | None
    metadata: dict[str, Any]
    links: list[str]
    sandbox: SandboxKind | None
    worker: str | None = Field(description="On many machines, the one that has its sandbox.")
    sandbox_life: SandboxLife
    imported: Provenance | None
    checkpoint: str | None = Field(description="Names the present state of its files, and so of its diff.")
    summary: str | None
    commit_message: str | None
    landing: LandingStatus | None = Field(description="The latest landing.")
    ready_to_land: bool = Field(description="It is Done, with changes to a repository that have not landed.")
    workflow_url: str | None


class RunView(View):
    id: str
    number: int
    agent_id: str | None
    result: str | None = Field(description="Null while the run lasts.", examples=["completed"])
    usage: UsageView
    seconds: float = Field(description="How long its turns have lasted, without the waits before and between them.")
    started_at: datetime
    ended_at: datetime | None


class AttachmentView(View):
    id: str
    name: str
    size: int
    follow_up_id: str | None
    created_at: datetime
