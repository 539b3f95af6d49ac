"""Stores a provider's key as an account."""

from pathlib import Path

import typer

from cli.client import Client, Json
from cli.inputs import read_secret
from cli.terminal import interactive, say
from domain.errors import Invalid
from domain.providers import TRAITS, AccountKind

_SUBSCRIPTION_PREFIX = "sk-ant-oat"


def read_key(file: Path | None) -> str:
    key = read_secret("Anthropic API key, or the token from `claude setup-token` (hidden)", file).strip()
    if not (key.isascii() and key.isprintable()) or set(key) & set(" \"'") or not key:
        raise Invalid("A key is one word, with no spaces, quotes or line breaks in it. Copy the key alone.")
    return key


def store_key(client: Client, key: str, fields: Json) -> Json:
    """An account of the same name is renewed, and keeps whatever `fields` leaves out."""
    guessed = AccountKind.CLAUDE_SUBSCRIPTION if key.startswith(_SUBSCRIPTION_PREFIX) else AccountKind.ANTHROPIC_API_KEY
    kind, server = fields.get("kind", guessed), fields.get("server", False)
    name = fields.get("name", kind.replace("_", "-"))
    for account in client.items("/accounts"):
        if account["name"] == name:
            if (account["kind"], account["server"]) != (kind, server):
                raise Invalid(f"The account {name} is of another kind. Choose another --name, or remove it first.")
            kept: Json = {field: fields[field] for field in ("base_url", "project_ids") if field in fields}
            return client.call("PATCH", f"/accounts/{account['id']}", {**kept, "secret": key})
    return client.post("/accounts", {**fields, "name": name, "kind": kind, "secret": key})


def can_sign_in(client: Client, agent: Json, project: Json) -> bool:
    """Offers to store a key if the agent needs one and has none."""
    kinds = TRAITS[agent["provider"]].accounts if agent["provider"] in TRAITS else ()
    if not kinds or agent["account_id"]:
        return True
    usable = (each for each in client.items("/accounts") if not each["server"] or project["id"] in each["project_ids"])
    if any(account["kind"] in kinds for account in usable):
        return True
    if not interactive() or not typer.confirm(
        f"No key is stored for {agent['provider']}. Sign in now?", True, err=True
    ):
        return False
    account = store_key(client, read_key(None), {"kind": kinds[0]} if len(kinds) == 1 else {})
    say(f"Stored as the account {account['name']}.")
    return True
