"""The machines that run sandboxes, and how long one may go unheard."""

from dataclasses import dataclass
from enum import StrEnum

# The id of the worker on the home that began the installation.
FIRST = "first"
# The wrapper looks at its lease once a second, and later still on a loaded machine.
_LEAST_MARGIN_SECONDS = 4


class WorkerState(StrEnum):
    READY = "ready"
    DRAINING = "draining"
    SILENT = "silent"
    FORGOTTEN = "forgotten"


@dataclass(frozen=True, slots=True)
class Timing:
    """A worker that has not checked in for `lease` seconds is silent, and its agents with a lease are frozen."""

    lease: float

    @property
    def between_check_ins(self) -> float:
        return self.lease / 6

    @property
    def until_takeover(self) -> float:
        return self.lease + max(self.lease / 2, _LEAST_MARGIN_SECONDS)


def why_stranded(worker: str) -> str:
    return (
        f"Its worker, {worker}, is silent, and its agent may still be working there. It goes on when the worker "
        f"returns. If that machine is off, `stoker worker forget {worker}` moves it, from its last checkpoint."
    )
