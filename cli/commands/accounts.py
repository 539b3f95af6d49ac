import shlex
from typing import Annotated

import typer

from cli import inputs, options, wording
from cli.client import Client, Json
from cli.names import ids_of, names_by_id, path_of
from cli.terminal import Styled, out, out_json, report, say, table

app = typer.Typer(name="account", help="The keys that sign agents in. `stoker login` adds or renews one.")

AccountName = Annotated[str, typer.Argument(help="The account's name or id.", autocompletion=options.accounts)]


@app.command("list")
def list_accounts(as_json: options.AsJson = False) -> None:
    """List your own and the server's accounts, with their usage and any trouble."""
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
            "state": _state(each),
            "expires": each["expires_at"] and wording.clock(each["expires_at"]),
            "base url": each["base_url"],
            "usage": "; ".join(map(_window, each["windows"])),
        }
        for each in accounts
    ]
    table(rows, "No accounts. Add one with `stoker login`.")
    for each in accounts:
        if each["refusal"]:
            renewal = f"stoker login --name {shlex.quote(each['name'])}{' --server' if each['server'] else ''}"
            say(Styled(f"{each['name']} was refused: ", "red"), f"{each['refusal']} Renew it with `{renewal}`.")
    return None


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


def _state(account: Json) -> Styled:
    if account["refusal"]:
        return Styled("refused", "red")
    if wording.ahead(account["limited_until"]):
        return Styled(f"at its limit until {wording.clock(account['limited_until'])}", "yellow")
    if account["expires_at"] and not wording.ahead(account["expires_at"]):
        return Styled("expired", "yellow")
    return Styled("ready", "green")


def _window(window: Json) -> str:
    name, used, resets_at = wording.words(window["name"]), window["used"], window["resets_at"]
    if resets_at and not wording.ahead(resets_at):
        return f"{name} has reset"
    share = "unknown" if used is None else f"{used:.0%}"
    return f"{name} {share}" + (f", resets {wording.clock(resets_at)}" if resets_at else "")
