"""Objectives: instructions that are kept to launch tasks from, any number of times."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlmodel import col, select

from domain.access import Person
from domain.errors import Invalid
from store import attachments, projects, slots
from store.database import Tx
from store.rows import Page, Window, check_version, find, page_by_offset, revise
from store.tables import Agent, Attachment, Membership, Objective, Project, Task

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


def get(tx: Tx, objective_id: str) -> Objective:
    return find(tx, Objective, objective_id)


def create(tx: Tx, person: Person, fields: Mapping[str, Any], attachment_ids: Sequence[str] = ()) -> Objective:
    objective = Objective(**fields, owner_id=person.id, created_at=tx.now)
    projects.refuse_if_archived(find(tx, Project, objective.project_id, Invalid))
    _check(tx, objective, objective.agent_ids)
    tx.add(objective)
    tx.flush()
    attachments.give_to_objective(tx, person, objective.id, attachment_ids)
    return objective


def save(tx: Tx, person: Person, task: Task, changes: Mapping[str, Any]) -> Objective:
    """It takes the task's set-up and the files that were attached to its instructions, but none of its results."""
    agent = tx.get(Agent, task.agent_id)
    agent_ids = [agent.id] if agent and tx.get(Membership, (task.project_id, agent.id)) else []
    objective = create(tx, person, {name: getattr(task, name) for name in SETUP} | {"agent_ids": agent_ids, **changes})
    for file in attachments.of_task(tx, task.id):
        if not file.follow_up_id:
            tx.add(attachments.copy_of(file, objective_id=objective.id))
    return objective


def edit(tx: Tx, person: Person, objective: Objective, changes: Mapping[str, Any], version: int | None) -> None:
    plain = dict(changes)
    attachment_ids = plain.pop("attachment_ids", None)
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


def of_project(tx: Tx, project_id: str, window: Window) -> Page[Objective]:
    """The newest first."""
    query = select(Objective).where(Objective.project_id == project_id)
    query = query.order_by(col(Objective.created_at).desc(), col(Objective.id))
    return page_by_offset(lambda offset, limit: tx.exec(query.offset(offset).limit(limit)).all(), window)


def files_of(tx: Tx, objective: Objective) -> Sequence[Attachment]:
    query = select(Attachment).where(Attachment.objective_id == objective.id)
    return tx.exec(query.order_by(col(Attachment.created_at))).all()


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
