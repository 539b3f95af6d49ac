from typing import Annotated

import typer

from cli import options
from cli.client import Client, Json
from cli.names import id_of
from cli.terminal import out_json, table

app = typer.Typer(help="Manage")


@app.command()
def audit(
    kind: Annotated[str | None, typer.Option(help="Only this kind, such as session, user or secret.")] = None,
    user: Annotated[str | None, typer.Option(help="Only what this user did.")] = None,
    limit: options.Limit = 50,
    as_json: options.AsJson = False,
) -> None:
    """Read the log of sign-ins, and of changes to access, secrets, accounts and settings."""
    client = Client()
    entries = client.first("/audit-log", limit, kind=kind, actor_id=id_of(client, "user", user))
    if as_json:
        return out_json(entries)
    return table([*map(_row, entries)], "No entries.")


def _row(entry: Json) -> Json:
    details = "; ".join(f"{name}: {text}" for name, text in entry["details"].items())
    return {
        "time (utc)": entry["at"][:19].replace("T", " "),
        "who": entry["actor"],
        "from": entry["address"],
        "what": f"{entry['kind']} {entry['action']}",
        "subject": f"{entry['subject']} ({details})" if details else entry["subject"],
    }
