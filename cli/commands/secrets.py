from pathlib import Path
from typing import Annotated

import typer

from cli import options, wording
from cli.client import Client, segment
from cli.inputs import TAKES_A_SECRET, read_secret, refuse_secret_argument
from cli.names import path_of
from cli.terminal import Styled, out, out_json, report, say, table

app = typer.Typer(name="secret", help="A project's secrets, which reach its sandboxes as variables.")

Name = Annotated[str, typer.Argument(help="The variable's name.")]


@app.command("list")
def list_secrets(project: options.ProjectName, as_json: options.AsJson = False) -> None:
    """List the names of a project's secrets."""
    client = Client()
    show(client, path_of(client, "project", project), as_json)


@app.command("set", context_settings=TAKES_A_SECRET)
def set_secret(
    context: typer.Context,
    project: options.ProjectName,
    name: Name,
    file: options.File = None,
    as_json: options.AsJson = False,
) -> None:
    """Store a secret, from a hidden prompt, standard input or --file."""
    refuse_argument(context, name)
    client = Client()
    store(client, path_of(client, "project", project), name, file, as_json)


@app.command()
def delete(project: options.ProjectName, name: Name) -> None:
    """Remove a secret."""
    client = Client()
    remove(client, path_of(client, "project", project), name)


def show(client: Client, holder: str, as_json: bool) -> None:
    """`holder` is the path of a project, or /me."""
    secrets = list(client.items(f"{holder}/secrets"))
    if as_json:
        return out_json(secrets)
    return table([{"name": each["name"], "stored": wording.ago(each["created_at"])} for each in secrets], "No secrets.")


def refuse_argument(context: typer.Context, name: str) -> None:
    refuse_secret_argument(context.args or "=" in name)


def store(client: Client, holder: str, name: str, file: Path | None, as_json: bool) -> None:
    path = f"{holder}/secrets/{segment(name)}"
    value = read_secret("Value (hidden)", file)
    secret = client.call("PUT", path, {"value": value})
    report(secret, as_json, f"Stored. Agents get it as ${name} from their next turn.")
    if value != value.strip():
        say(
            Styled("The value begins or ends with white space, which was kept. If it is stray, set it again.", "yellow")
        )
    if secret["warning"]:
        say(Styled(secret["warning"], "yellow"))


def remove(client: Client, holder: str, name: str) -> None:
    client.call("DELETE", f"{holder}/secrets/{segment(name)}")
    out(f"Removed {name}.")
