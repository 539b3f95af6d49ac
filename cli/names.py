"""Turns the names that people type into the ids and paths that the API takes."""

from collections.abc import Iterable
from itertools import count

from cli.client import Client, Json, segment
from domain.errors import Invalid, NotFound
from domain.workspace import some_of


def task_path(key: str) -> str:
    return f"/tasks/{segment(f'TA-{key}' if key.isdigit() else key)}"


def find(client: Client, kind: str, name: str) -> Json:
    """A project, agent, account or token, by its id or its name."""
    everything = list(client.items(f"/{kind}s"))
    exact = [each for each in everything if name in (each["id"], each["name"])]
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
