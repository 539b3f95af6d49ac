from typing import Annotated

import typer

from cli import options
from cli.client import Client, segment
from cli.names import path_of
from cli.terminal import out, out_json, report, table
from domain.access import Grant
from domain.errors import Invalid

app = typer.Typer(name="role", help="What a project's members may do.")

Name = Annotated[str, typer.Argument(help="The role's name.")]
_PREFIX = "tasks:"
_SHORT = [grant.removeprefix(_PREFIX) for grant in Grant]


@app.command("list")
def list_roles(project: options.ProjectName, as_json: options.AsJson = False) -> None:
    """List the built-in roles and the project's own."""
    client = Client()
    roles = list(client.items(f"{path_of(client, 'project', project)}/roles"))
    if as_json:
        return out_json(roles)
    rows = [{"name": each["name"], "permissions": " ".join(each["permissions"]).replace(_PREFIX, "")} for each in roles]
    return table(rows, "No roles.")


@app.command("set")
def set_role(
    project: options.ProjectName,
    name: Name,
    permissions: Annotated[list[str], typer.Argument(help=f"{', '.join(_SHORT)}.", autocompletion=lambda: _SHORT)],
    as_json: options.AsJson = False,
) -> None:
    """Make a role, or replace its permissions."""
    wanted = [each.removeprefix(_PREFIX) for each in permissions]
    if unknown := set(wanted) - set(_SHORT):
        raise Invalid(f"There is no permission {min(unknown)}. There are: {', '.join(_SHORT)}.")
    client = Client()
    role = client.call("PUT", _path(client, project, name), {"permissions": [_PREFIX + each for each in wanted]})
    report(role, as_json, f"Saved the role {role['name']}.")


@app.command()
def delete(project: options.ProjectName, name: Name) -> None:
    """Remove a role that nobody holds."""
    client = Client()
    client.call("DELETE", _path(client, project, name))
    out(f"Removed the role {name}.")


def _path(client: Client, project: str, name: str) -> str:
    return f"{path_of(client, 'project', project)}/roles/{segment(name)}"
