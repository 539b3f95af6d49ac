"""Turns the names that people type into the ids and paths that the API takes."""

from collections.abc import Iterable
from itertools import count

from cli.client import Client, Json, segment
from domain.errors import Invalid, NotFound
from domain.workspace import some_of


def task_key(key: str) -> str:
    return f"TA-{key}" if key.isdigit() else key


def task_path(key: str) -> str:
    return f"/tasks/{segment(task_key(key))}"


def run_id(client: Client, path: str, name: str | None) -> str | None:
    """Of the task at `path`, by the run's number or id."""
    if name is None:
        return None
    for run in client.items(f"{path}/runs"):
        if name in (str(run["number"]), run["id"]):
            return str(run["id"])
    raise NotFound(f"The task has no run {name}. `stoker runs` lists them.")


def owner_filter(client: Client, project: str | None, agent: str | None, task: str | None) -> Json:
    owners = {"project_id": id_of(client, "project", project), "agent_id": id_of(client, "agent", agent)}
    return {field: owner for field, owner in (owners | {"task": task and task_key(task)}).items() if owner}


def find(client: Client, kind: str, name: str, path: str | None = None) -> Json:
    """A project, agent, account, token or user, by its id or its name."""
    everything = list(client.items(path or f"/{kind}s"))
    exact = [each for each in everything if name in (each["id"], each["name"], each.get("email"))]
    found = exact or [each for each in everything if each["name"].casefold() == name.casefold()]
    if not found:
        known = some_of([each["name"] for each in everything]) or "none"
        raise NotFound(f"There is no {kind} named {name}. There are: {known}.")
    if len(found) > 1:
        raise Invalid(f"Several {kind}s are named {name}. Give an id: {some_of([each['id'] for each in found])}.")
    return found[0]


def path_of(client: Client, kind: str, name: str) -> str:
    return f"/{kind}s/{find(client, kind, name)['id']}"


def id_of(client: Client, kind: str, name: str | None) -> str | None:
    """An option that was left out or given empty stays so."""
    return name and find(client, kind, name)["id"]


def ids_of(client: Client, kind: str, names: Iterable[str] | None) -> list[str] | None:
    return None if names is None else [find(client, kind, name)["id"] for name in names if name]


def names_by_id(client: Client, kind: str) -> dict[str, str]:
    return {each["id"]: each["name"] for each in client.items(f"/{kind}s")}


def unused_name(client: Client, kind: str, wish: str) -> str:
    taken = {name.casefold() for name in names_by_id(client, kind).values()}
    candidates = (f"{wish}-{number}" if number > 1 else wish for number in count(1))
    return next(name for name in candidates if name.casefold() not in taken)
