from typing import Annotated

import typer

from cli import inputs, options
from cli.client import Client
from cli.names import ids_of, names_by_id, path_of
from cli.terminal import out, out_json, report, table

app = typer.Typer(name="account", help="The keys that sign agents in. `stoker login` adds or renews one.")

AccountName = Annotated[
    str, typer.Argument(help="The account's name or id.", autocompletion=options.completing("/accounts", "name"))
]


@app.command("list")
def list_accounts(as_json: options.AsJson = False) -> None:
    """List your own and the server's accounts."""
    client = Client()
    accounts = list(client.items("/accounts"))
    if as_json:
        return out_json(accounts)
    projects = names_by_id(client, "project")
    rows = [
        {
            "name": each["name"],
            "id": each["id"],
            "kind": each["kind"],
            "serves": ", ".join(projects.get(one, one) for one in each["project_ids"]) if each["server"] else "you",
            "base url": each["base_url"],
        }
        for each in accounts
    ]
    return table(rows, "No accounts. Add one with `stoker login`.")


@app.command()
def edit(
    account: AccountName,
    name: options.NewName = None,
    base_url: Annotated[str | None, typer.Option(help='A gateway; "" is the provider itself.')] = None,
    project: options.Projects = None,
    as_json: options.AsJson = False,
) -> None:
    """Rename an account, or set the projects that a server account serves."""
    client = Client()
    changes = inputs.given(name=name, base_url=base_url, project_ids=ids_of(client, "project", project))
    edited = inputs.edit(client, path_of(client, "account", account), changes)
    report(edited, as_json, f"Edited the account {edited['name']}.")


@app.command()
def delete(account: AccountName) -> None:
    """Remove an account."""
    client = Client()
    client.call("DELETE", path_of(client, "account", account))
    out(f"Removed the account {account}.")
