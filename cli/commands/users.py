from typing import Annotated

import typer

from cli import options, wording
from cli.client import Client, Json
from cli.inputs import edit as send_edit
from cli.inputs import given
from cli.names import path_of
from cli.terminal import out, out_json, report, say, table

app = typer.Typer(name="user", help="The people who may sign in.")

User = Annotated[str, typer.Argument(help="The user's name, email address or id.")]


@app.command("list")
def list_users(as_json: options.AsJson = False) -> None:
    """List the users."""
    users = list(Client().items("/users"))
    if as_json:
        return out_json(users)
    rows = [
        {
            "name": each["name"],
            "email": each["email"],
            "state": each["state"],
            "administrator": "yes" if each["administrator"] else None,
            "signed in": each["signed_in_at"] and wording.ago(each["signed_in_at"]),
        }
        for each in users
    ]
    return table(rows, "No users.")


@app.command()
def invite(
    email: Annotated[str, typer.Argument(help="What they sign in with.")],
    name: Annotated[str | None, typer.Option(help="By default, the part of the address before the @.")] = None,
    administrator: Annotated[bool, typer.Option("--administrator", help="They may do everything.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """Make a user, and print the link that lets them in."""
    body = {"email": email, "name": name or email.partition("@")[0], "administrator": administrator}
    user = Client().post("/users", body)
    _hand_over(user, user["invitation"], as_json)


@app.command()
def reset(user: User, as_json: options.AsJson = False) -> None:
    """Print a link that sets a new password. It also replaces an invitation."""
    client = Client()
    link = client.post(f"{path_of(client, 'user', user)}/invitation")
    _hand_over(link, link, as_json)


@app.command()
def edit(
    user: User,
    name: Annotated[str | None, typer.Option(help="A new name.")] = None,
    email: Annotated[str | None, typer.Option(help="A new email address.")] = None,
    administrator: Annotated[bool | None, typer.Option(help="Whether they may do everything.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Rename a user, change their address, or make them an administrator."""
    _edit(user, given(name=name, email=email, administrator=administrator), as_json, "Changed {}.")


@app.command()
def disable(user: User, as_json: options.AsJson = False) -> None:
    """Sign a user out, and refuse their tokens and sign-ins."""
    _edit(user, {"disabled": True}, as_json, "Disabled {}. Their running tasks go on.")


@app.command()
def enable(user: User, as_json: options.AsJson = False) -> None:
    """Let a disabled user in again."""
    _edit(user, {"disabled": False}, as_json, "Enabled {}.")


@app.command()
def remove(user: User) -> None:
    """Remove a user, with their tokens, roles, personal secrets and accounts. Their tasks stay."""
    client = Client()
    client.call("DELETE", path_of(client, "user", user))
    out("Removed.")


def _edit(user: str, changes: Json, as_json: bool, done: str) -> None:
    client = Client()
    edited = send_edit(client, path_of(client, "user", user), changes)
    report(edited, as_json, done.format(edited["name"]))


def _hand_over(answer: Json, link: Json, as_json: bool) -> None:
    report(answer, as_json, link["url"])
    say(f"Hand this link over yourself: Stoker sends no email. It works once, until {link['expires_at'][:10]}.")
