"""Projects, with their repositories and secrets."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlmodel import col, func, select

from domain.errors import Conflict, NotFound
from domain.projects import check_variable_name
from domain.workspace import Repository
from store import events, secrets, slots
from store.database import Tx
from store.rows import find, revise
from store.tables import Project, Secret, Task
from store.tables.projects import SecretUse


def create(tx: Tx, fields: Mapping[str, Any], tokens: Mapping[str, str]) -> Project:
    project = Project(**fields, created_at=tx.now)
    project.autopilot = project.settings.autopilot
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
    revise(project, changes, version)
    project.autopilot = project.settings.autopilot
    tx.flush()
    slots.wake_autopilot(tx)
    _keep_tokens(tx, project, tokens)
    return project


def remove(tx: Tx, project_id: str) -> None:
    project = find(tx, Project, project_id)
    if count := tx.exec(select(func.count()).where(Task.project_id == project.id)).one():
        raise Conflict(f"The project still has {count} tasks. Delete them first.")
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


def _keep_tokens(tx: Tx, project: Project, tokens: Mapping[str, str]) -> None:
    """A token is kept under its repository's URL, so that it is never sent to another address."""
    for url, token in tokens.items():
        secrets.put(tx, project.id, SecretUse.REPOSITORY, url, token)
    urls = {repository.url for repository in project.repositories}
    for secret in secrets.current(tx, project.id, SecretUse.REPOSITORY):
        if secret.name not in urls:
            secret.retired_at = tx.now
