from datetime import datetime

from sqlmodel import Field, SQLModel

from domain.projects import SandboxKind
from domain.workers import WorkerState
from store.tables.columns import choice


class Worker(SQLModel, table=True):
    """A machine that runs sandboxes. Its home holds the id."""

    id: str = Field(primary_key=True)
    name: str
    capacity: int
    sandbox: SandboxKind = choice(SandboxKind)
    # Where an API reaches it.
    url: str | None = None
    # It runs the embedded Temporal server, which no other machine reaches.
    own_temporal: bool = False
    # Others watch this count by their own clocks, so no two machines need agree on the time.
    check_ins: int = 0
    lease_seconds: float
    seen_at: datetime
    draining: bool = False
    silent: bool = False
    forgotten: bool = False

    @property
    def state(self) -> WorkerState:
        if self.forgotten:
            return WorkerState.FORGOTTEN
        if self.silent:
            return WorkerState.SILENT
        return WorkerState.DRAINING if self.draining else WorkerState.READY


class Remnant(SQLModel, table=True):
    """A sandbox that its task has left behind. Its worker clears it before it takes that task again."""

    worker_id: str = Field(primary_key=True)
    # No foreign key: it may outlast the task.
    task_id: int = Field(primary_key=True)
    sandbox: SandboxKind = choice(SandboxKind)
