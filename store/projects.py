"""Projects, with their repositories and secrets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlmodel import col, func, select

from domain.commands import Errand, Wakeup
from domain.errors import Conflict, Invalid, NotFound
from domain.projects import check_variable_name
from domain.workspace import Repository
from store import events, secrets, slots
from store.database import Tx
from store.rows import find, revise
from store.tables import Agent, Project, Secret, Task
from store.tables.projects import SecretUse


def create(tx: Tx, fields: Mapping[str, Any], tokens: Mapping[str, str]) -> Project:
    project = Project(**fields, created_at=tx.now)
    _check(tx, project)
    tx.add(project)
    tx.flush()
    _keep_tokens(tx, project, tokens)
    return project


def edit(
    tx: Tx, project_id: str, changes: Mapping[str, Any], tokens: Mapping[str, str], version: int | None
) -> Project:
    project = find(tx, Project, project_id)
    refuse_if_demo(project, "changes")
    changes = {**changes, "settings": replace(project.settings, **changes.get("settings", {}))}
    with tx.no_autoflush:
        revise(project, changes, version)
        _check(tx, project)
    tx.flush()
    slots.wake_blocked(tx)
    if project.settings.lead_review:
        tx.notices.append(Wakeup(Errand.REVIEW, project.id))
    _keep_tokens(tx, project, tokens)
    return project


def remove(tx: Tx, project_id: str) -> None:
    project = find(tx, Project, project_id)
    count, erasing = tx.exec(
        select(func.count(), func.count(col(Task.deleted_at))).where(Task.project_id == project.id)
    ).one()
    if count > erasing:
        raise Conflict(f"The project still has tasks ({count - erasing}). Delete them first.")
    if erasing:
        raise Conflict("The project's deleted tasks are still being erased. Try again in a moment.")
    events.erase_project(tx, project.id)
    tx.delete(project)


def everything(tx: Tx) -> Sequence[Project]:
    return tx.exec(select(Project).order_by(col(Project.created_at))).all()


def put_secret(tx: Tx, project_id: str, name: str, value: str) -> Secret:
    refuse_if_demo(find(tx, Project, project_id), "secrets")
    return secrets.put(tx, project_id, SecretUse.VARIABLE, check_variable_name(name), value)


def remove_secret(tx: Tx, project_id: str, name: str) -> None:
    if not secrets.retire(tx, find(tx, Project, project_id).id, SecretUse.VARIABLE, name):
        raise NotFound("The project has no secret of that name.")


def secrets_of(tx: Tx, project_id: str) -> Sequence[Secret]:
    return secrets.current(tx, find(tx, Project, project_id).id, SecretUse.VARIABLE)


def repositories_for(project: Project, base_branches: Mapping[str, str]) -> list[Repository]:
    return [replace(each, branch=base_branches.get(each.name, each.branch)) for each in project.repositories]


def refuse_if_demo(project: Project, what: str) -> None:
    if project.demo:
        raise Conflict(f"The demo project runs with no isolation, so it takes no {what}. Make a project of your own.")


def refuse_if_archived(project: Project) -> None:
    if project.archived:
        raise Conflict(f"The project {project.name} is archived. Bring it back first.")


def _check(tx: Tx, project: Project) -> None:
    if project.lead_id:
        find(tx, Agent, project.lead_id, Invalid)
    project.autopilot = project.settings.autopilot and not project.archived


def _keep_tokens(tx: Tx, project: Project, tokens: Mapping[str, str]) -> None:
    """A token is kept under its repository's URL, so that it is never sent to another address."""
    for url, token in tokens.items():
        secrets.put(tx, project.id, SecretUse.REPOSITORY, url, token)
    urls = {repository.url for repository in project.repositories}
    for secret in secrets.current(tx, project.id, SecretUse.REPOSITORY):
        if secret.name not in urls:
            secret.retired_at = tx.now
