"""Landing: putting a task's work on its repositories' branches."""

from dataclasses import dataclass
from enum import StrEnum

from domain.errors import Conflict
from domain.status import Status


class LandingState(StrEnum):
    PENDING = "pending"
    LANDED = "landed"
    REFUSED = "refused"


@dataclass(frozen=True, slots=True)
class Destination:
    repository: str
    branch: str
    # None if the branch already had all of the work.
    commit: str | None


@dataclass(frozen=True, slots=True)
class LandingStatus:
    id: str
    state: LandingState = LandingState.PENDING
    reason: str | None = None
    destinations: tuple[Destination, ...] = ()


def is_pending(landing: LandingStatus | None) -> bool:
    return landing is not None and landing.state is LandingState.PENDING


def check_landable(status: Status, landing: LandingStatus | None, *, changed: bool) -> None:
    if status.in_progress or status.turn_open:
        raise Conflict("The task is still in progress. Land it once it has finished or stopped.")
    if is_pending(landing):
        raise Conflict("The task is being landed already.")
    if not changed:
        raise Conflict("The task has changed no file in a repository, so there is nothing to land.")
