import sys
from typing import Annotated

import typer

from cli import options, presence
from cli.client import Client
from cli.inputs import TAKES_A_SECRET, ask_hidden, read_secret, refuse_secret_argument
from cli.terminal import facts, out, out_json
from domain.errors import Invalid, NotFound

app = typer.Typer(help="You")


@app.command(context_settings=TAKES_A_SECRET)
def connect(
    context: typer.Context,
    url: Annotated[str, typer.Argument(help="Its address, such as https://stoker.example.com.")],
    email: Annotated[str | None, typer.Option(help="Sign in with a password. Without this, with a token.")] = None,
    days: Annotated[int, typer.Option(min=1, max=3650, help="How long a password's sign-in lasts.")] = 90,
    allow_http: Annotated[bool, typer.Option("--allow-http", help="Send it unencrypted to another machine.")] = False,
    home: options.Home = None,
) -> None:
    """Sign this command in to a Stoker on another machine.

    The password or token comes from a hidden prompt or standard input. Make a token on the board, in Settings, Profile.
    """
    from cli import connecting

    refuse_secret_argument(context.args)
    me = connecting.connect(presence.find_home(home), url, email, days, allow_http)
    out(f"Signed in as {me['name']}. Commands go there until `stoker disconnect`.")


@app.command()
def disconnect(home: options.Home = None) -> None:
    """Sign this command out of the other Stoker, and go back to the one on this machine."""
    from cli import connecting
    from cli.address import Connection

    home = presence.find_home(home)
    connection = Connection.of(home)
    if connection is None:
        raise NotFound("This command is not connected to another Stoker.")
    connecting.revoke(home, connection)
    Connection.file(home).unlink()
    out(f"Signed out of {connection.url}.")


@app.command()
def whoami(as_json: options.AsJson = False) -> None:
    """Show which Stoker this command talks to, and as whom."""
    client = Client()
    me, url = client.get("/me"), client.locator.locate().url
    if as_json:
        return out_json(me | {"url": url})
    role = "administrator" if me["administrator"] else None
    return facts({"Stoker": url, "Name": me["name"], "Email": me["email"], "Role": role})


@app.command(context_settings=TAKES_A_SECRET)
def password(context: typer.Context) -> None:
    """Set or change your password.

    It is asked for. From standard input, give the present one, if there is one, and then the new one, a line each.
    """
    refuse_secret_argument(context.args)
    client = Client()
    wanted = ["current_password", "password"] if client.get("/me")["has_password"] else ["password"]
    if sys.stdin.isatty():
        answers = [read_secret("Present password (hidden)", None) for _ in wanted[1:]]
        answers.append(ask_hidden("New password (hidden)", twice=True))
    elif len(answers := read_secret("", None).split("\n")) != len(wanted):
        raise Invalid(f"Give {'the present password and then ' if wanted[1:] else ''}the new password, a line each.")
    client.call("PUT", "/me/password", dict(zip(wanted, answers, strict=True)))
    out("The password is set, and your browsers are signed out.")
