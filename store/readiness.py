"""What getting ready needs of a project: its files to copy in, its tokens, and whom its set-up may trust."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlmodel import col, select

from domain.copied_files import MAX_FILES, check_copied_path
from domain.errors import Conflict, NotFound
from domain.projects import TaskKind
from domain.workspace import Repository
from store import projects, secrets
from store.database import Tx
from store.rows import find
from store.tables import Agent, Project, Secret, Task, Turn
from store.tables.projects import SecretUse


@dataclass(frozen=True)
class Remote:
    project: str
    repository: Repository
    token: str | None = field(repr=False)


def remotes(tx: Tx) -> list[Remote]:
    found = [(each, tokens_of(tx, each)) for each in projects.everything(tx) if not each.archived and not each.demo]
    return [
        Remote(project.name, each, tokens.get(each.name)) for project, tokens in found for each in project.repositories
    ]


def files_of(tx: Tx, project_id: str) -> Sequence[Secret]:
    return secrets.current(tx, find(tx, Project, project_id).id, SecretUse.FILE)


def put_file(tx: Tx, project_id: str, path: str, content: str) -> Secret:
    projects.refuse_if_demo(find(tx, Project, project_id), "files")
    path = check_copied_path(path)
    others = [each.name for each in files_of(tx, project_id) if each.name != path]
    if len(others) >= MAX_FILES:
        raise Conflict(f"A project has at most {MAX_FILES} files to copy in. Remove one first.")
    if clash := next((each for each in others if each.startswith(f"{path}/") or path.startswith(f"{each}/")), None):
        raise Conflict(f"{clash} is copied in already, and one path cannot be both a file and a folder.")
    return secrets.put(tx, project_id, SecretUse.FILE, path, content)


def remove_file(tx: Tx, project_id: str, path: str) -> None:
    if not secrets.retire(tx, find(tx, Project, project_id).id, SecretUse.FILE, check_copied_path(path)):
        raise NotFound("The project copies in no file of that name.")


def tokens_of(tx: Tx, project: Project) -> dict[str, str]:
    """By repository."""
    by_url = {each.name: tx.vault.unseal(each.sealed) for each in secrets.current(tx, project.id, SecretUse.REPOSITORY)}
    return {each.name: by_url[each.url] for each in project.repositories if each.url in by_url}


def all_agents_are_online(tx: Tx, task: Task) -> bool:
    """Whether every agent that has worked in its project has a shell and the network. Work passes from task to task."""
    if tx.exec(select(Turn.number).where(Turn.task_id == task.id, col(Turn.agent_id).is_(None))).first() is not None:
        # It was imported, and nothing is known of its agents.
        return False
    # Mostly there is none, and then the project's past need not be read.
    offline = [each.id for each in tx.exec(select(Agent)) if not (each.permissions.shell and each.permissions.network)]
    turns = select(Turn.number).join(Task).where(Task.project_id == task.project_id, Task.kind == TaskKind.WORK)
    return not offline or tx.exec(turns.where(col(Turn.agent_id).in_(offline)).limit(1)).first() is None
