"""Recurring tasks. These rows are the truth: a Schedule only says when to look at them."""

from collections.abc import Mapping, Sequence
from datetime import datetime, timedelta
from itertools import takewhile
from typing import Any

from sqlmodel import col, delete, or_, select

from domain.access import Permission, Permitted, Person, refuse, why_not
from domain.cron import CATCH_UP, Cron
from domain.errors import Conflict, Forbidden, NotFound
from domain.keys import task_key
from domain.projects import Priority
from domain.status import Column, State
from store import access, tasks
from store.database import Tx
from store.rows import Page, Window, check_version, page_of_list, revise
from store.tables import Firing, PauseAll, Project, Recurring, Task

TOPIC = "recurring"
_TIMING = ("cron", "time_zone", "paused")
_SKIPS_KEPT = timedelta(days=30)


class Rehearsed(Exception):
    """Undoes the transaction of a task that was made only to see that it can be."""


def get(tx: Tx, person: Person, recurring_id: str, permission: Permission) -> Recurring:
    """It is as open as the tasks that it makes: its author's, with the project's default sharing."""
    row = tx.get(Recurring, recurring_id)
    if row is None or row.project_id is None:
        raise NotFound("There is no such recurring task. `stoker recurring list` shows those that exist.")
    refuse(why_not(permissions_on(tx, person, row), permission))
    return row


def permissions_on(tx: Tx, person: Person, row: Recurring) -> Permitted:
    project = tx.get_one(Project, row.project_id)
    return access.permissions_as_if(tx, person, project.id, row.owner_id, project.settings.default_sharing)


def is_author(person: Person, row: Recurring) -> bool:
    return row.owner_id == person.id


def listed(tx: Tx, person: Person, project_id: str | None, window: Window) -> Page[Recurring]:
    wanted = col(Recurring.project_id) == project_id if project_id else col(Recurring.project_id).is_not(None)
    rows = tx.exec(select(Recurring).where(wanted).order_by(col(Recurring.created_at))).all()
    return page_of_list([row for row in rows if Permission.VIEW in permissions_on(tx, person, row)], window)


def firings(tx: Tx, row: Recurring, offset: int, limit: int) -> Sequence[Firing]:
    query = select(Firing).where(Firing.recurring_id == row.id).order_by(col(Firing.due_at).desc())
    return tx.exec(query.offset(offset).limit(limit)).all()


def cron_of(row: Recurring) -> Cron:
    return Cron(row.cron, row.time_zone)


def rehearse(tx: Tx, person: Person, project_id: str | None, fields: Mapping[str, Any]) -> None:
    """Raises what making a task of these fields would, or else Rehearsed."""
    tasks.create(tx, person, _task_fields(project_id, _template(fields)), (), start=False)
    raise Rehearsed


def create(tx: Tx, person: Person, project_id: str, fields: Mapping[str, Any]) -> Recurring:
    tasks.require_creating(tx, person, project_id, start=True)
    row = Recurring(
        **{name: fields[name] for name in _TIMING},
        project_id=project_id,
        owner_id=person.id,
        template=_template(fields),
        timed_since=tx.now,
        created_at=tx.now,
    )
    cron_of(row).check(tx.now)
    tx.add(row)
    tx.topics.add(TOPIC)
    return row


def edit(tx: Tx, person: Person, row: Recurring, changes: Mapping[str, Any], version: int | None) -> None:
    if changes.keys() - {"paused"} and not is_author(person, row):
        raise Forbidden("Its tasks run with its author's accounts, so only they can change it. You can pause it.")
    timing = {name: changes[name] for name in _TIMING if changes.get(name, getattr(row, name)) != getattr(row, name)}
    revise(row, timing | {"template": row.template | _template(changes)}, version)
    if timing:
        cron_of(row).check(tx.now)
        row.timed_since = tx.now
        tx.topics.add(TOPIC)


def remove(tx: Tx, row: Recurring, version: int | None) -> None:
    """The tasks that it made stay."""
    check_version(row, version)
    row.project_id = None
    tx.topics.add(TOPIC)


def everything(tx: Tx) -> Sequence[Recurring]:
    """With those that are deleted but may still have a Schedule."""
    return tx.exec(select(Recurring)).all()


def erase(tx: Tx, recurring_id: str) -> None:
    tx.exec(delete(Recurring).where(col(Recurring.id) == recurring_id))


def run_now(tx: Tx, person: Person, row: Recurring) -> Task:
    return _make_task(tx, row, Firing(recurring_id=row.id, due_at=tx.now, by=person.name))


def fire(tx: Tx, recurring_id: str, due_at: datetime) -> str:
    """Returns what came of it. A refusal is raised, so as to undo everything, and is then for `skip` to record."""
    row = tx.get(Recurring, recurring_id)
    if row is None or row.project_id is None or row.paused or not cron_of(row).is_due(due_at):
        return "Not due."
    if earlier := _firing_at(tx, recurring_id, due_at):
        return task_key(earlier.task_id) if earlier.task_id else "Skipped."
    if tx.now - due_at > CATCH_UP:
        raise Conflict(f"No worker ran within {CATCH_UP.seconds // 60} minutes of its time.")
    return _make_task(tx, row, Firing(recurring_id=row.id, due_at=due_at)).key


def has_missed(tx: Tx, row: Recurring) -> bool:
    """Whether a time has passed, not too long ago to catch up on, that has no record."""
    times = cron_of(row).after(max(row.timed_since, tx.now - CATCH_UP))
    return not row.paused and any(not _firing_at(tx, row.id, due) for due in takewhile(tx.now.__gt__, times))


def skip(tx: Tx, recurring_id: str, due_at: datetime, cause: str) -> str:
    if tx.get(Recurring, recurring_id) and not _firing_at(tx, recurring_id, due_at):
        old = (col(Firing.task_id).is_(None), col(Firing.due_at) < tx.now - _SKIPS_KEPT)
        tx.exec(delete(Firing).where(col(Firing.recurring_id) == recurring_id, *old))
        tx.add(Firing(recurring_id=recurring_id, due_at=due_at, skipped=cause))
    return "Skipped."


def _firing_at(tx: Tx, recurring_id: str, due_at: datetime) -> Firing | None:
    return tx.exec(select(Firing).where(Firing.recurring_id == recurring_id, Firing.due_at == due_at)).first()


def _make_task(tx: Tx, row: Recurring, firing: Firing) -> Task:
    if tx.get(PauseAll, 1):
        raise Conflict("Everything is paused. Lift that with `stoker resume --all`.")
    its_own = select(Firing.id).where(Firing.task_id == Task.id, Firing.recurring_id == row.id).exists()
    going = select(Task.id).where(or_(Task.column == Column.IN_PROGRESS, Task.state == State.STOPPING), its_own)
    if earlier := tx.exec(going.limit(1)).first():
        raise Conflict(f"{task_key(earlier)}, which it made earlier, is still in progress. Wait for it, or stop it.")
    fields = _task_fields(row.project_id, row.template) | {"details": {"recurring_id": row.id}}
    task = tasks.create(tx, access.person(tx, row.owner_id), fields, (), start=True)
    firing.task_id = task.id
    tx.add(firing)
    return task


def _template(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if name not in _TIMING}


def _task_fields(project_id: str | None, template: Mapping[str, Any]) -> dict[str, Any]:
    return {**template, "project_id": project_id, "priority": Priority(template["priority"])}
