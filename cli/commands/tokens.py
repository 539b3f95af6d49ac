from datetime import UTC, datetime, timedelta
from typing import Annotated

import typer

from cli import options, wording
from cli.client import Client
from cli.names import path_of
from cli.terminal import out, out_json, report, say, table

app = typer.Typer(name="token", help="The tokens that sign you in to Stoker.")


@app.command("list")
def list_tokens(as_json: options.AsJson = False) -> None:
    """List your tokens."""
    tokens = list(Client().items("/tokens"))
    if as_json:
        return out_json(tokens)
    rows = [
        {
            "name": each["name"],
            "id": each["id"],
            "made": wording.ago(each["created_at"]),
            "expires": (each["expires_at"] or "never").partition("T")[0],
        }
        for each in tokens
    ]
    return table(rows, "No tokens.")


@app.command()
def create(
    name: Annotated[str, typer.Argument(help="What it is for.")],
    days: Annotated[int | None, typer.Option(min=1, max=36_500, help="Let it expire after this many days.")] = None,
    as_json: options.AsJson = False,
) -> None:
    """Make a token, and print it."""
    expiry = days and (datetime.now(UTC) + timedelta(days=days)).isoformat()
    token = Client().post("/tokens", {"name": name, "expires_at": expiry})
    report(token, as_json, token["token"])
    say("It is shown only this once. Use it as STOKER_TOKEN.")


@app.command()
def revoke(token: Annotated[str, typer.Argument(help="The token's name or id.")]) -> None:
    """Revoke a token."""
    client = Client()
    client.call("DELETE", path_of(client, "token", token))
    out("Revoked.")
