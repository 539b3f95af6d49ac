"""Asking for a landing, and recording how it ended."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from domain import lifecycle
from domain.access import Permission, Person
from domain.commands import Errand, Wakeup
from domain.errors import Conflict, Forbidden
from domain.events import Event, EventType, fit_to_show
from domain.keys import task_number
from domain.landing import (
    ConflictedFile,
    Destination,
    LandingState,
    LandingStatus,
    check_landable,
    check_resolvable,
    is_pending,
    resolution_prompt,
)
from domain.pulls import UPDATE_PROMPT, check_updatable
from domain.status import Column
from domain.variants import Pick
from domain.webhooks import WebhookEvent
from domain.workspace import Change, Layer
from store import access, events, follow_ups, webhooks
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
    # Of the tasks whose work it started from.
    unlanded: Sequence[Task]
    deleted: set[str]

    @property
    def must_wait(self) -> bool:
        return any(is_pending(each.landing) for each in self.unlanded)


def request(tx: Tx, task: Task, person: Person, message: str | None) -> None:
    """Prerequisites that are Done and theirs to land go first, each as a landing of its own."""
    result = tx.get(Result, task.id)
    check_landable(task.status, task.landing, changed=has_work(task, result))
    assert task.checkpoint, "changes come from a checkpoint"
    for prerequisite in _unlanded(tx, task):
        if prerequisite.column is Column.DONE:
            with suppress(Conflict, Forbidden):
                access.require(tx, person, Permission.APPROVE, prerequisite)
                request(tx, prerequisite, person, None)
    message = message or proposed_message(tx, task)
    landing = Landing(task_id=task.id, checkpoint=task.checkpoint, message=message, actor=person.name)
    tx.add(landing)
    task.landing = LandingStatus(landing.id)
    events.append(tx, task, [Event(EventType.CONTROL, None, {"control": "land", "by": person.name})])
    tx.notices.append(Wakeup(Errand.LAND, landing.id, task.id))


def has_work(task: Task, result: Result | None) -> bool:
    return bool(_changed_repositories(result) or task.landed_checkpoint)


def request_if_wanted(tx: Tx, task: Task) -> None:
    """The lead has approved the task. Of several variants, only the one that a person has picked may land."""
    if task.group_id and task.pick is not Pick.WINNER:
        return
    if tx.get_one(Project, task.project_id).settings.land_approved and task.checkpoint != task.landed_checkpoint:
        with suppress(Conflict):
            request(tx, task, access.person(tx, task.owner_id, "the lead's approval"), None)


def hand_over_conflict(tx: Tx, person: Person, task: Task) -> None:
    landing = check_resolvable(task.status, task.landing)
    follow_up = follow_ups.send(tx, person, task, follow_ups.Draft(resolution_prompt(landing.conflicts)))
    task.landing = replace(landing, follow_up_id=follow_up.id)


def bring_up_to_date(tx: Tx, person: Person, task: Task) -> None:
    check_updatable(task.status, task.landing, changed=has_work(task, tx.get(Result, task.id)))
    task.updating_follow_up = follow_ups.send(tx, person, task, follow_ups.Draft(UPDATE_PROMPT)).id


def proposed_message(tx: Tx, task: Task) -> str:
    result = tx.get(Result, task.id)
    return (result.commit_message if result else None) or task.title


def result_with(tx: Tx, task_id: int, changes: list[Change]) -> Result:
    result = tx.get_one(Result, task_id)
    return Result(task_id=task_id, summary=result.summary, commit_message=result.commit_message, changes=changes)


def load(tx: Tx, landing_id: str) -> LandingBrief | None:
    """None once it has ended."""
    if (landing := tx.get(Landing, landing_id)) is None:
        return None
    task = tx.get_one(Task, landing.task_id)
    # A repository that was landed before may since have been changed back.
    wanted = {base.repository for base in task.bases or ()}
    changed = wanted if task.landed_checkpoint else _changed_repositories(tx.get(Result, task.id))
    stacked = {base.repository for base in task.bases or () if base.layers}
    deleted = {layer.task for layer, prerequisite in _beneath(tx, task) if prerequisite is None}
    project = tx.get_one(Project, task.project_id)
    return LandingBrief(landing, task, project, Keyring(tx, task), changed | stacked, _unlanded(tx, task), deleted)


def report_wait(tx: Tx, landing_id: str, reason: str) -> None:
    """It is still pending."""
    if landing := tx.get(Landing, landing_id):
        task, waiting = tx.get_one(Task, landing.task_id), LandingStatus(landing_id, reason=reason)
        if task.landing != waiting:
            task.landing = waiting
            events.append(tx, task, [Event(EventType.WARNING, f"The landing waits. {reason}")])


def conclude(
    tx: Tx,
    landing_id: str,
    destinations: Sequence[Destination],
    refusal: str | None,
    conflicts: Sequence[ConflictedFile],
) -> None:
    if (landing := tx.get(Landing, landing_id)) is None:
        return
    tx.delete(landing)
    task = tx.get_one(Task, landing.task_id)
    redactor = Keyring(tx, task).redactor
    reason = refusal and fit_to_show(refusal, redactor)
    files = tuple(replace(each, path=redactor.redact(each.path)) for each in conflicts)
    state = LandingState.REFUSED if reason else LandingState.LANDED
    task.landing = LandingStatus(landing.id, state, reason, tuple(destinations), files)
    places = ", ".join(map(_place, destinations))
    events.append(tx, task, [Event(EventType.LANDING, reason or f"Landed on {places}.", {"state": state})])
    if not reason:
        task.landed_checkpoint = landing.checkpoint
        webhooks.emit(tx, task, WebhookEvent.LANDED)
        # A follow-up may have set the task going again meanwhile.
        if not task.status.in_progress and task.checkpoint == landing.checkpoint:
            set_status(tx, task, lifecycle.move(task.status, Column.DONE, landing.actor))


def _place(destination: Destination) -> str:
    link = f" ({destination.pull_request})" if destination.pull_request else ""
    return f"{destination.branch} of {destination.repository}{link}"


def _beneath(tx: Tx, task: Task) -> Iterator[tuple[Layer, Task | None]]:
    """The work under the task's own that its landing would take along, and whose it is unless that was deleted."""
    for base in () if task.landed_checkpoint else task.bases or ():
        for layer in base.layers:
            found = tx.get(Task, task_number(layer.task))
            yield layer, found if found and not found.deleted_at else None


def _unlanded(tx: Tx, task: Task) -> list[Task]:
    found = {
        each.id: each
        for layer, each in _beneath(tx, task)
        if each and each.landed_checkpoint not in (each.checkpoint, layer.checkpoint)
    }
    return list(found.values())


def _changed_repositories(result: Result | None) -> set[str]:
    return {change.repository for change in result.changes if change.repository} if result else set()
