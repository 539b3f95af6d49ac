"""A sandbox's life between turns: started for a person, stopped when idle, and at last removed."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any, Literal

from domain.status import State, Status


class Wish(StrEnum):
    """What has been asked of a sandbox, and is not yet done."""

    START = "start"
    REMOVE = "remove"
    # Remove it even with what no checkpoint can hold.
    DISCARD = "discard"


@dataclass(frozen=True, slots=True)
class Upkeep:
    wish: Wish | None = None
    # How many turns the task had when its sandbox was started for a person. The next turn takes it over.
    started_after: int | None = None
    # Why the last start failed, or why the last removal kept the folder.
    trouble: str | None = None
    # How far a start has got, as in a turn's bookmark.
    bookmark: dict[str, Any] = field(default_factory=dict)


class SandboxState(StrEnum):
    NONE = "none"
    STARTING = "starting"
    RUNNING = "running"
    STOPPING = "stopping"
    STOPPED = "stopped"
    REMOVING = "removing"
    # The container is gone, and the folder is not.
    KEPT = "kept"
    REMOVED = "removed"


@dataclass(frozen=True, slots=True)
class SandboxLife:
    state: SandboxState
    stops_at: datetime | None = None
    removes_at: datetime | None = None
    note: str | None = None
    # What may be asked of it now.
    actions: tuple[Literal["start", "stop", "remove"], ...] = ()


SCHEDULED = "A follow-up is scheduled, so its sandbox stays."


def state_of(status: Status, upkeep: Upkeep, *, exists: bool, has_workspace: bool) -> SandboxState:
    if upkeep.wish and not status.turn_open:
        return SandboxState.STARTING if upkeep.wish is Wish.START else SandboxState.REMOVING
    if status.turn_open:
        return SandboxState.RUNNING if exists else SandboxState.STARTING
    if exists and status.occupied:
        return SandboxState.STOPPING if status.owed and not status.pausers else SandboxState.RUNNING
    if exists:
        return SandboxState.STOPPED
    if upkeep.trouble and upkeep.started_after is None:
        return SandboxState.KEPT
    return SandboxState.REMOVED if has_workspace else SandboxState.NONE


def is_resting(status: Status) -> bool:
    """Its sandbox is a person's to start and stop. Unlike `rewinds.is_at_rest`, a stop may still be under way."""
    return not status.turn_open and (not status.in_progress or status.state is State.INTERRUPTED)
