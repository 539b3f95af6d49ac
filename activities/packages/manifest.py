"""What a package's manifest and its three lists hold. A field that is not named here is never read."""

import os
from datetime import UTC, datetime
from enum import StrEnum
from importlib.metadata import version
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, Field, NonNegativeInt

from domain.limits import MAX_REPOSITORIES
from domain.outcomes import Ending
from domain.packages import WorkspaceMode
from domain.workspace import path_bytes

FORMAT, VERSION = "stoker-package", 1
MANIFEST, FILES, TURNS, EVENTS = "manifest.json", "files.jsonl", "turns.jsonl", "events.jsonl"
WORKSPACE, OUTPUT, ATTACHMENTS, LFS = "workspace", "task-output", "attachments", "lfs"
# For the content of files whose own names would not survive unzipping.
RENAMED = "renamed"

Time = Annotated[AwareDatetime, Field(gt=datetime(1970, 1, 2, tzinfo=UTC), lt=datetime(9000, 1, 1, tzinfo=UTC))]


class AgentRecord(BaseModel):
    name: str
    provider: str


class TaskRecord(BaseModel):
    key: str | None = None
    project: str | None = None
    agents: list[AgentRecord] = []
    title: str
    description: str = ""
    acceptance_criteria: list[str] = []
    priority: str = "normal"
    base_branches: dict[str, str] = {}
    model: str | None = None
    effort: str | None = None
    metadata: dict[str, Any] = {}
    links: list[str] = []
    column: str = "todo"
    state: str = "idle"
    cause: str | None = None
    pinned: bool = False
    # What its agent has yet to be told of a rewind.
    rewind_note: str | None = None


class RepositoryRecord(BaseModel):
    name: str
    remote: str | None = None
    branch: str | None = None
    commit: str | None = None


class LeftOut(BaseModel):
    path: str
    reason: str


class WorkspaceRecord(BaseModel):
    mode: WorkspaceMode
    # Why there is none.
    reason: str | None = None
    repositories: Annotated[list[RepositoryRecord], Field(max_length=MAX_REPOSITORIES)] = []
    left_out: list[LeftOut] = []
    warnings: list[str] = []


class Manifest(BaseModel):
    format: str = FORMAT
    version: int = VERSION
    kind: Literal["task", "objective", "folder"]
    written_by: str = Field(default_factory=lambda: f"stoker {version('stoker')}")
    written_at: Time = Field(default_factory=lambda: datetime.now(UTC))
    # Of everything but the manifest.
    unpacked_bytes: NonNegativeInt = 0
    task: TaskRecord
    workspace: WorkspaceRecord


class Kind(StrEnum):
    FILE = "file"
    EXECUTABLE = "executable"
    LINK = "link"
    SUBMODULE = "submodule"
    DELETED = "deleted"


class FileRecord(BaseModel):
    """Its path and a link's target are as `path_text` writes them."""

    path: str
    kind: Kind
    size: NonNegativeInt = 0
    # Where its content is, if not at its path.
    member: str | None = None
    target: str | None = None
    ignored: bool = False


class Item:
    """A FileRecord in memory, of which there may be a great many. Its path and target are as `os` takes them."""

    __slots__ = ("ignored", "kind", "member", "path", "size", "target")

    def __init__(self, record: FileRecord) -> None:
        self.path = os.fsdecode(path_bytes(record.path))
        self.target = os.fsdecode(path_bytes(record.target or ""))
        self.member = record.member or record.path
        self.kind, self.size, self.ignored = record.kind, record.size, record.ignored

    @property
    def has_content(self) -> bool:
        return self.kind in (Kind.FILE, Kind.EXECUTABLE)

    @property
    def area(self) -> str:
        return self.path.partition("/")[0]


class TurnRecord(BaseModel):
    number: NonNegativeInt
    prompt: str
    # The prompt reached an agent.
    delivered: bool = True
    # A rewind has taken it out of the conversation.
    rewound: bool = False
    # The turn before it on its branch, which matters if it is rewound.
    follows: int | None = None
    model: str | None = None
    # None for a turn that was still going.
    ending: Ending | None = None
    reply: str = ""
    started_at: Time
    ended_at: Time | None = None


class EventRecord(BaseModel):
    type: str
    at: Time
    turn: Annotated[int, Field(ge=0, lt=2**31)] | None = None
    text: str | None = None
    data: dict[str, Any] | None = None
