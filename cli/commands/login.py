from typing import Annotated

import typer

from cli import options
from cli.client import Client
from cli.inputs import TAKES_A_SECRET, given, refuse_secret_argument
from cli.names import ids_of
from cli.terminal import Styled, report, say
from domain.providers import AccountKind

app = typer.Typer(help="Start here")


@app.command(context_settings=TAKES_A_SECRET)
def login(
    context: typer.Context,
    name: Annotated[str | None, typer.Option(help="The account's name. One that exists is renewed.")] = None,
    kind: Annotated[
        AccountKind | None, typer.Option(help="The kind of account. By default, told from the key.")
    ] = None,
    base_url: Annotated[str | None, typer.Option(help="A gateway or compatible server, as agents reach it.")] = None,
    server: Annotated[bool, typer.Option("--server", help="Serve everyone's tasks in each --project.")] = False,
    project: options.Projects = None,
    file: options.File = None,
    home: options.Home = None,
    as_json: options.AsJson = False,
) -> None:
    """Store or renew an API key, or the sign-in of a Claude or ChatGPT subscription.

    It comes from a hidden prompt, standard input or --file. For Claude, it is the token that `claude setup-token`
    prints. For ChatGPT, it is the auth.json that `codex login` writes, given with --file. Write it to a CODEX_HOME
    of its own: two programs that share a sign-in sign each other out.
    """
    from cli.credentials import read_credential
    from cli.service.background import ensure_running
    from cli.signing_in import store

    refuse_secret_argument(context.args)
    credential, client = read_credential(file, (kind,) if kind else tuple(AccountKind)), Client.of(home)
    ensure_running(client.locator)
    fields = given(name=name or None, base_url=base_url, server=server)
    account = store(client, credential, fields | given(project_ids=ids_of(client, "project", project)))
    through = f", for {account['base_url']}" if account["base_url"] else ""
    done = "Renewed" if account["version"] > 1 else "Stored as"
    report(account, as_json, f"{done} the account {account['name']}{through}. Tasks that waited for it go on.")
    for other in client.items("/accounts"):
        if other["refusal"]:
            say(Styled(f"The account {other['name']} is still refused. Renew it with --name.", "yellow"))
