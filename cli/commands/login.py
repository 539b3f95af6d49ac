from typing import Annotated

import typer

from cli import options
from cli.client import Client
from cli.inputs import given
from cli.names import ids_of
from cli.terminal import report
from domain.errors import Invalid

app = typer.Typer(help="Start here")


# The parser's own refusal of an extra argument would repeat the key.
@app.command(context_settings={"allow_extra_args": True})
def login(
    context: typer.Context,
    name: Annotated[str | None, typer.Option(help="The account's name. One that exists is renewed.")] = None,
    kind: Annotated[str | None, typer.Option(help="The kind of account. By default, told from the key.")] = None,
    base_url: Annotated[str | None, typer.Option(help="A gateway or compatible server, as agents reach it.")] = None,
    server: Annotated[bool, typer.Option("--server", help="Serve everyone's tasks in each --project.")] = False,
    project: options.Projects = None,
    file: options.File = None,
    home: options.Home = None,
    as_json: options.AsJson = False,
) -> None:
    """Store an API key, or the token that `claude setup-token` prints.

    The key comes from a hidden prompt, standard input or --file.
    """
    from cli.service.background import ensure_running
    from cli.signing_in import read_key, store_key

    if context.args:
        raise Invalid("A key is never an argument, which the shell's history keeps. Run `stoker login` alone.")
    key, client = read_key(file), Client.of(home)
    ensure_running(client.locator)
    fields = given(name=name or None, kind=kind or None, base_url=base_url, server=server)
    account = store_key(client, key, fields | given(project_ids=ids_of(client, "project", project)))
    through = f", for {account['base_url']}" if account["base_url"] else ""
    report(account, as_json, f"Stored as the account {account['name']}{through}. Tasks that waited for it go on.")
