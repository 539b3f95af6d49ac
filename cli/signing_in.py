"""Stores a provider's key or sign-in as an account."""

import typer

from cli.client import Client, Json
from cli.credentials import Credential, read_credential
from cli.paths import whole_path
from cli.terminal import interactive, say
from domain.errors import Invalid
from domain.providers import TRAITS, AccountKind


def store(client: Client, credential: Credential, fields: Json) -> Json:
    """An account that exists is renewed, and keeps whatever `fields` leaves out."""
    accounts, server = list(client.items("/accounts")), fields.get("server", False)
    kinds, name = credential.kinds, fields.get("name") or _usual_name(credential)
    named = [each for each in accounts if each["name"].casefold() == name.casefold()]
    refused = [each for each in accounts if each["refusal"] and (each["kind"], each["server"]) == (kinds[0], server)]
    if not named and "name" not in fields and len(refused) == 1:
        named = refused
    for account in named:
        if account["kind"] in kinds and account["server"] == server:
            kept: Json = {field: fields[field] for field in ("base_url", "project_ids") if field in fields}
            return client.call("PATCH", f"/accounts/{account['id']}", {**kept, "secret": credential.secret})
    if named and named[0]["kind"] in kinds:
        fix = "Leave out --server" if server else "Add --server"
        raise Invalid(f"The account {name} is {'yours' if server else 'shared'}. {fix}, or choose another --name.")
    if named:
        raise Invalid(f"The account {name} is of another kind, {named[0]['kind']}. Choose another --name.")
    return client.post(
        "/accounts", {**fields, "name": name, "kind": _only_kind(credential), "secret": credential.secret}
    )


def can_sign_in(client: Client, agent: Json, project: Json, account_id: str | None) -> bool:
    """Offers the sign-in that fits, if the agent needs one and has none that works."""
    kinds = TRAITS[agent["provider"]].accounts if agent["provider"] in TRAITS else ()
    if not kinds:
        return True
    chosen = account_id or agent["account_id"]
    usable = (each for each in client.items("/accounts") if not each["server"] or project["id"] in each["project_ids"])
    account = next((each for each in usable if each["kind"] in kinds and chosen in (None, each["id"])), None)
    if account and account["refusal"]:
        lack = f"The provider refused the account {account['name']}."
        kinds, fields = (AccountKind(account["kind"]),), {"name": account["name"], "server": account["server"]}
    elif account or chosen:
        return True
    else:
        lack, fields = f"{agent['provider']} needs an account of the kind {' or '.join(kinds)}, and none is stored.", {}
    say(lack)
    if not interactive() or not typer.confirm("Sign in now?", True, err=True):
        return False
    say(f"Stored as the account {store(client, _asked_for(kinds), fields)['name']}.")
    return True


def _asked_for(kinds: tuple[AccountKind, ...]) -> Credential:
    file = ""
    if AccountKind.CHATGPT_SUBSCRIPTION in kinds:
        question = "The path of the auth.json that `codex login` wrote"
        if len(kinds) > 1:
            file = typer.prompt(f"{question}, or nothing for an API key", "", show_default=False, err=True)
        else:
            file = typer.prompt(question, err=True)
        if file.strip().startswith(("sk-", "{")):
            raise Invalid("That is a key, not a path. Run `stoker login`, which hides what you type.")
    return read_credential(whole_path(file.strip()) if file.strip() else None, kinds)


def _usual_name(credential: Credential) -> str:
    return _only_kind(credential).replace("_", "-")


def _only_kind(credential: Credential) -> AccountKind:
    if len(credential.kinds) > 1:
        raise Invalid(f"The key's form does not tell whose it is. Add --kind {' or --kind '.join(credential.kinds)}.")
    return credential.kinds[0]
