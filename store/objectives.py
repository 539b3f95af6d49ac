"""Objectives: instructions that are kept to launch tasks from, any number of times."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlmodel import col, func, null, select

from domain.access import Permission, Permitted, Person, Sharing, refuse, why_not
from domain.errors import Invalid, NotFound
from store import access, attachments, objective_pins, positions, projects, slots
from store.board import View
from store.database import Tx
from store.rows import Page, Window, check_version, find, page_by_offset, require_work, revise
from store.tables import Agent, Attachment, Objective, Project, Task

# What an objective takes from a task, and gives to each that it launches.
SETUP = (
    "project_id",
    "title",
    "description",
    "acceptance_criteria",
    "base_branches",
    "variables",
    "model",
    "effort",
    "details",
    "links",
)


def get(tx: Tx, person: Person, objective_id: str, permission: Permission = Permission.VIEW) -> Objective:
    objective = tx.get(Objective, objective_id)
    if objective is None or Permission.VIEW not in (held := permissions_on(tx, person, objective)):
        raise NotFound("There is no such objective in your projects. `stoker objective list` shows those that exist.")
    refuse(why_not(held, permission))
    return objective


def permissions_on(tx: Tx, person: Person, objective: Objective) -> Permitted:
    """It is treated as a shared task."""
    return access.permissions_as_if(tx, person, objective.project_id, objective.owner_id, Sharing.SHARED)


def create(tx: Tx, person: Person, fields: Mapping[str, Any], attachment_ids: Sequence[str] = ()) -> Objective:
    objective = Objective(**fields, owner_id=person.id, position=positions.first(tx, Objective), created_at=tx.now)
    projects.refuse_if_archived(find(tx, Project, objective.project_id, Invalid))
    _check(tx, objective, objective.agent_ids)
    tx.add(objective)
    tx.flush()
    attachments.give_to_objective(tx, person, objective.id, attachment_ids)
    return objective


def save(tx: Tx, person: Person, task: Task, changes: Mapping[str, Any]) -> Objective:
    """It takes the task's set-up and the files that were attached to its instructions, but none of its results."""
    require_work(task, "Save")
    agent_ids = [agent.id for agent in slots.candidates(tx, task.project_id, None) if agent.id == task.agent_id]
    fields = {name: getattr(task, name) for name in SETUP} | {"agent_ids": agent_ids}
    first = tx.get(Agent, next(iter(changes.get("agent_ids", ())), None))
    if first and task.agent_id and first.provider is not tx.get_one(Agent, task.agent_id).provider:
        fields["model"] = None
    objective = create(tx, person, fields | dict(changes))
    for file in attachments.of_task(tx, task.id):
        if not file.follow_up_id:
            tx.add(attachments.copy_of(file, objective_id=objective.id))
    return objective


def edit(tx: Tx, person: Person, objective: Objective, changes: Mapping[str, Any], version: int | None) -> None:
    plain = dict(changes)
    attachment_ids = plain.pop("attachment_ids", None)
    if "before" in plain:
        plain["position"] = positions.before(tx, objective, _named_as_next(tx, person, plain.pop("before")))
    revise(objective, plain, version)
    _check(tx, objective, plain.get("agent_ids", ()))
    if attachment_ids is not None:
        present = {file.id: file for file in files_of(tx, objective)}
        for dropped in present.keys() - set(attachment_ids):
            tx.delete(present[dropped])
        attachments.give_to_objective(tx, person, objective.id, [id for id in attachment_ids if id not in present])


def delete(tx: Tx, objective: Objective, version: int | None) -> None:
    """The tasks that it launched stay."""
    check_version(objective, version)
    for file in files_of(tx, objective):
        tx.delete(file)
    tx.delete(objective)


def page(
    tx: Tx, person: Person, project_id: str | None, view: View, search: str | None, window: Window
) -> Page[Objective]:
    query = select(Objective).where(access.seen_by_audience(tx, person, col(Objective.project_id), null()))
    query = query.where(objective_pins.in_view(tx, person, view))
    query = query.where(Objective.project_id == project_id) if project_id else query
    query = query.order_by(col(Objective.position))
    if words := (search or "").strip().casefold():
        # SQLite folds only ASCII.
        found = [each for each in tx.exec(query) if words in each.title.casefold()]
        return page_by_offset(lambda offset, limit: found[offset : offset + limit], window)
    return page_by_offset(lambda offset, limit: tx.exec(query.offset(offset).limit(limit)).all(), window)


def tasks_of(tx: Tx, person: Person, objective: Objective, window: Window) -> Page[Task]:
    query = select(Task).where(*_launched(tx, person, objective)).order_by(col(Task.id).desc())
    return page_by_offset(lambda offset, limit: tx.exec(query.offset(offset).limit(limit)).all(), window)


def count_tasks(tx: Tx, person: Person, objective: Objective) -> int:
    return tx.exec(select(func.count()).select_from(Task).where(*_launched(tx, person, objective))).one()


def files_of(tx: Tx, objective: Objective) -> Sequence[Attachment]:
    query = select(Attachment).where(Attachment.objective_id == objective.id)
    return tx.exec(query.order_by(col(Attachment.created_at))).all()


def _named_as_next(tx: Tx, person: Person, objective_id: str | None) -> Objective | None:
    try:
        return None if objective_id is None else get(tx, person, objective_id)
    except NotFound as error:
        raise Invalid(f"before: {error}") from None


def _launched(tx: Tx, person: Person, objective: Objective) -> tuple[Any, ...]:
    return Task.objective_id == objective.id, col(Task.deleted_at).is_(None), access.seen(tx, person)


def _check(tx: Tx, objective: Objective, agent_ids: Sequence[str]) -> None:
    project = tx.get_one(Project, objective.project_id)
    able = {agent.id for agent in slots.candidates(tx, project.id, None)}
    if not able.issuperset(agent_ids):
        raise Invalid("agent_ids: name only members of the project that take tasks. A lead takes none.")
    names = [repository.name for repository in project.repositories]
    if not objective.base_branches.keys() <= set(names):
        raise Invalid(f"base_branches: the project's repositories are named {', '.join(names) or '(it has none)'}.")
    if objective.variables:
        projects.refuse_if_demo(project, "variables")
