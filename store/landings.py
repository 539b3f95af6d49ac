"""Asking for a landing, and recording how it ended."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from domain import lifecycle
from domain.commands import Errand, Wakeup
from domain.errors import Conflict
from domain.events import Event, EventType, fit_to_show
from domain.landing import Destination, LandingState, LandingStatus, check_landable
from domain.status import Column
from store import events
from store.database import Tx
from store.secrets import Keyring
from store.tables import Landing, Project, Result, Task
from store.transitions import set_status


@dataclass(frozen=True)
class LandingBrief:
    landing: Landing
    task: Task
    project: Project
    keyring: Keyring
    repositories: set[str]


def request(tx: Tx, task: Task, actor: str, message: str | None) -> None:
    result = tx.get(Result, task.id)
    check_landable(task.status, task.landing, changed=bool(_changed_repositories(result) or task.landed_checkpoint))
    assert task.checkpoint, "changes come from a checkpoint"
    message = message or (result and result.commit_message) or task.title
    landing = Landing(task_id=task.id, checkpoint=task.checkpoint, message=message, actor=actor)
    tx.add(landing)
    task.landing = LandingStatus(landing.id)
    events.append(tx, task, [Event(EventType.CONTROL, None, {"control": "land", "by": actor})])
    tx.notices.append(Wakeup(Errand.LAND, landing.id, task.id))


def request_if_wanted(tx: Tx, task: Task) -> None:
    """The lead has approved the task."""
    if tx.get_one(Project, task.project_id).settings.land_approved and task.checkpoint != task.landed_checkpoint:
        with suppress(Conflict):
            request(tx, task, "the lead's approval", None)


def load(tx: Tx, landing_id: str) -> LandingBrief | None:
    """None once it has ended."""
    if (landing := tx.get(Landing, landing_id)) is None:
        return None
    task = tx.get_one(Task, landing.task_id)
    # A repository that was landed before may since have been changed back.
    wanted = {base.repository for base in task.bases or ()}
    changed = wanted if task.landed_checkpoint else _changed_repositories(tx.get(Result, task.id))
    return LandingBrief(landing, task, tx.get_one(Project, task.project_id), Keyring(tx, task), changed)


def conclude(tx: Tx, landing_id: str, destinations: Sequence[Destination], refusal: str | None) -> None:
    if (landing := tx.get(Landing, landing_id)) is None:
        return
    tx.delete(landing)
    task = tx.get_one(Task, landing.task_id)
    reason = refusal and fit_to_show(refusal, Keyring(tx, task).redactor)
    state = LandingState.REFUSED if reason else LandingState.LANDED
    task.landing = LandingStatus(landing.id, state, reason, tuple(destinations))
    places = ", ".join(f"{each.branch} of {each.repository}" for each in destinations)
    events.append(tx, task, [Event(EventType.LANDING, reason or f"Landed on {places}.", {"state": state})])
    if not reason:
        task.landed_checkpoint = landing.checkpoint
        # A follow-up may have set the task going again meanwhile.
        if not task.status.in_progress and task.checkpoint == landing.checkpoint:
            set_status(tx, task, lifecycle.move(task.status, Column.DONE, landing.actor))


def _changed_repositories(result: Result | None) -> set[str]:
    return {change.repository for change in result.changes if change.repository} if result else set()
