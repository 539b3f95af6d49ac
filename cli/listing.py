"""A list of things that each belong to a project."""

from collections.abc import Callable, Mapping
from typing import Any

from cli.client import Client, Json
from cli.names import id_of, names_by_id
from cli.terminal import Part, out_json, table


def across_projects(
    path: str,
    project: str | None,
    as_json: bool,
    columns: Callable[[Json], Mapping[str, Part | None]],
    empty: str,
    **query: Any,
) -> None:
    """Each row has its id and its project, then `columns`, and then its title."""
    client = Client()
    found = list(client.items(path, project_id=id_of(client, "project", project), **query))
    if as_json:
        return out_json(found)
    projects = names_by_id(client, "project")
    rows = [
        {"id": each["id"], "project": projects.get(each["project_id"]), **columns(each), "title": each["title"]}
        for each in found
    ]
    return table(rows, empty)
