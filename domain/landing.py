"""Landing: putting a task's work on its repositories' branches."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from domain.errors import Conflict
from domain.status import Status
from domain.workspace import some_of

Side = Literal["old", "new"]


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
    pull_request: str | None = None


@dataclass(frozen=True, slots=True)
class ConflictedFile:
    repository: str
    path: str


@dataclass(frozen=True, slots=True)
class LandingStatus:
    id: str
    state: LandingState = LandingState.PENDING
    reason: str | None = None
    destinations: tuple[Destination, ...] = ()
    conflicts: tuple[ConflictedFile, ...] = ()
    # The follow-up that hands the conflicts to the agent.
    follow_up_id: str | None = None


def is_pending(landing: LandingStatus | None) -> bool:
    return landing is not None and landing.state is LandingState.PENDING


def resolution_prompt(conflicts: Sequence[ConflictedFile]) -> str:
    files = some_of([f"{each.repository}/{each.path}" for each in conflicts], most=100)
    return (
        f"Your work could not land, because it conflicts with newer work in: {files}.\n\n"
        "Your workspace has been moved onto that newer work: it is HEAD, and all of your work is there as uncommitted "
        "changes. Resolve each conflict so that both sides' intent is kept, and remove the markers, from "
        "`<<<<<<<` to `>>>>>>>`. A binary file, or one that a side deleted, has no markers: compare it with HEAD. "
        "Then check that everything still works."
    )


@dataclass(frozen=True, slots=True)
class QuotedComment:
    path: str
    line: int
    side: Side
    quote: str
    text: str


def comments_prompt(comments: Sequence[QuotedComment], overall: str) -> str:
    parts = [
        f"{each.path}, line {each.line}{' before your change' if each.side == 'old' else ''}:\n"
        f"> {each.quote}\n{each.text.strip()}"
        for each in comments
    ]
    return "\n\n".join(filter(None, ["Address these comments on your changes.", overall.strip(), *parts]))


def check_landable(status: Status, landing: LandingStatus | None, *, changed: bool) -> None:
    if status.in_progress or status.turn_open:
        raise Conflict("The task is still in progress. Land it once it has finished or stopped.")
    if is_pending(landing):
        raise Conflict("The task is being landed already.")
    if not changed:
        raise Conflict("The task has changed no file in a repository, so there is nothing to land.")


def check_resolvable(status: Status, landing: LandingStatus | None) -> LandingStatus:
    if not landing or not landing.conflicts:
        raise Conflict("The task has no conflict to resolve. Land it first, which finds any.")
    if status.in_progress:
        raise Conflict("The task is in progress. Wait until it has finished, and land it again.")
    return landing
