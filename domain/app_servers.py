"""A project's app, run in a task's sandbox for people to try."""

from dataclasses import dataclass
from enum import StrEnum

from domain.status import Effect, Halt, State, Status


class AppControl(StrEnum):
    START = "start"
    STOP = "stop"
    RESTART = "restart"


class AppState(StrEnum):
    STOPPED = "stopped"
    # It is wanted, and its sandbox is not ready.
    WAITING = "waiting"
    # Nothing listens on its port yet.
    STARTING = "starting"
    RUNNING = "running"
    PAUSED = "paused"
    STOPPING = "stopping"
    EXITED = "exited"


@dataclass(frozen=True, slots=True)
class AppServer:
    wanted: bool = False
    # Every start, stop and restart takes a new number, and a process ends once its own is out of date.
    run: int = 0
    # The sandbox is to be brought in line while these differ.
    revision: int = 0
    applied: int = 0
    # What it was told to listen on.
    port: int | None = None
    # Why it could not be launched.
    trouble: str | None = None

    @property
    def due(self) -> bool:
        return self.revision != self.applied


def is_stop_for_good(before: Status, after: Status) -> bool:
    """The start and end of a turn may empty the sandbox too, but after those the app server comes back."""
    held = before.in_progress and not after.in_progress and after.phase is State.INTERRUPTED
    return held or after.halt is Halt.STOP or (after.owed is Effect.KILL and not after.turn_open)
