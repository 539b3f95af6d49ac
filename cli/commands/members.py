from typing import Annotated

import typer

from cli import options
from cli.client import Client, segment
from cli.names import find, path_of
from cli.terminal import out, out_json, report, table

app = typer.Typer(name="member", help="The people of a project.")

User = Annotated[str, typer.Argument(help="The user's name or id.")]


@app.command("list")
def list_members(project: options.ProjectName, as_json: options.AsJson = False) -> None:
    """List a project's people, with their roles."""
    client = Client()
    members = list(client.items(f"{path_of(client, 'project', project)}/members"))
    if as_json:
        return out_json(members)
    rows = [{"name": each["name"], "role": each["role"], "id": each["user_id"]} for each in members]
    return table(rows, "No members: only administrators see the project. `stoker member set` adds one.")


@app.command("set")
def set_member(
    project: options.ProjectName,
    user: User,
    role: Annotated[str, typer.Argument(help="viewer, developer, maintainer, or one of the project's own.")],
    as_json: options.AsJson = False,
) -> None:
    """Add a user to a project, or change their role."""
    client = Client()
    member = client.call("PUT", _path(client, project, user), {"role": role})
    report(member, as_json, f"{member['name']} has the role {member['role']} in {project}.")


@app.command()
def remove(project: options.ProjectName, user: User) -> None:
    """Take a user out of a project. Their tasks stay."""
    client = Client()
    client.call("DELETE", _path(client, project, user))
    out(f"{user} is no longer a member of {project}.")


def _path(client: Client, project: str, user: str) -> str:
    return f"{path_of(client, 'project', project)}/members/{segment(find(client, 'user', user)['id'])}"
