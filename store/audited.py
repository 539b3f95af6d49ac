"""Which rows the audit log watches, and what it may say of each."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from domain.keys import task_key
from domain.users import Purpose, TokenKind
from store import tables
from store.tables.projects import SecretUse
from store.transaction import Tx


class Happening(StrEnum):
    CREATED = "created"
    CHANGED = "changed"
    REMOVED = "removed"


@dataclass(frozen=True)
class Audited:
    # Gives the entry's kind and subject, or None for no entry.
    describe: Callable[[Tx, Any], tuple[str, str] | None]
    # The fields whose values can hold no secret. Of the others, the log says only that they changed.
    shown: Collection[str] = ()
    ignored: Collection[str] = ()
    only: Collection[str] = ()
    actions: Collection[Happening] = tuple(Happening)
    action: Callable[[Any, Happening], str] = lambda _, happening: happening.value
    # For a row that is kept after its removal.
    is_gone: Callable[[Any], object] = lambda row: getattr(row, "deleted_at", None)


_NAMED: dict[str, Any] = {"usr": tables.User, "prj": tables.Project, "agt": tables.Agent, "acc": tables.Account}


def name_of(tx: Tx, row_id: str) -> str:
    table = _NAMED.get(row_id.partition("_")[0])
    row = table and tx.get(table, row_id)
    return str(row.name) if row else row_id


def _named(kind: str) -> Callable[[Tx, Any], tuple[str, str]]:
    return lambda _, row: (kind, row.name)


def _token(tx: Tx, token: tables.Token) -> tuple[str, str]:
    user = name_of(tx, token.user_id)
    if token.kind is TokenKind.SESSION:
        return "session", f"{user}, by {token.name}"
    return "token", f"{token.name}, of {user}"


def _token_action(token: tables.Token, happening: Happening) -> str:
    made, ended = ("signed in", "signed out") if token.kind is TokenKind.SESSION else ("created", "revoked")
    return made if happening is Happening.CREATED else ended


def _link(tx: Tx, link: tables.Link) -> tuple[str, str]:
    purpose = "sign in" if link.purpose is Purpose.SIGN_IN else "set a password"
    return "link", f"for {name_of(tx, link.user_id)} to {purpose}"


def _secret(tx: Tx, secret: tables.Secret) -> tuple[str, str] | None:
    # The account's own entry tells of it.
    if secret.use is SecretUse.ACCOUNT:
        return None
    return "secret", f"{secret.name}, of {name_of(tx, secret.project_id or secret.owner_id or '')}"


def _budget(tx: Tx, budget: tables.Budget) -> tuple[str, str]:
    holder = budget.project_id or budget.agent_id
    return "budget", name_of(tx, holder) if holder else task_key(budget.task_id or 0)


AUDITED: dict[type, Audited] = {
    tables.User: Audited(
        _named("user"), shown=("name", "email", "administrator", "disabled"), ignored=("invited", "signed_in_at")
    ),
    tables.Token: Audited(_token, shown=("expires_at",), action=_token_action),
    tables.Link: Audited(_link, shown=("expires_at",), actions=(Happening.CREATED,)),
    tables.Member: Audited(
        lambda tx, row: ("member", f"{name_of(tx, row.user_id)}, in {name_of(tx, row.project_id)}"), shown=("role",)
    ),
    tables.Role: Audited(
        lambda tx, row: ("role", f"{row.name}, in {name_of(tx, row.project_id)}"), shown=("permissions",)
    ),
    tables.Task: Audited(
        lambda _, row: ("sharing", row.key), shown=("sharing",), only=("sharing",), actions=(Happening.CHANGED,)
    ),
    tables.Secret: Audited(_secret, is_gone=lambda secret: secret.retired_at),
    tables.Account: Audited(
        _named("account"),
        shown=("name", "kind", "owner_id", "project_ids"),
        ignored=("windows", "expires_at", "limited_until", "refusal"),
    ),
    tables.Project: Audited(
        _named("project"),
        shown=("name", "image", "settings", "lead_id", "archived"),
        ignored=(
            "unwatched",
            "autopilot",
        ),
    ),
    tables.Agent: Audited(
        _named("agent"), shown=("name", "provider", "model", "account_id", "permissions", "require_approval")
    ),
    tables.Membership: Audited(
        lambda tx, row: ("team", f"{name_of(tx, row.agent_id)}, in {name_of(tx, row.project_id)}"),
        action=lambda _, happening: "joined" if happening is Happening.CREATED else "left",
    ),
    tables.Budget: Audited(_budget, shown=("per", "max_cost_usd", "max_tokens", "max_seconds")),
    tables.Recurring: Audited(
        lambda _, row: ("recurring", row.id),
        shown=("project_id", "owner_id", "cron", "time_zone", "paused"),
        ignored=("timed_since",),
        is_gone=lambda row: row.project_id is None,
    ),
    tables.Webhook: Audited(
        _named("webhook"),
        shown=("name", "destination", "enabled", "events", "project_ids", "old_secret_expires_at"),
        ignored=("disabled_reason", "resting_until", "sealed_old_secret"),
    ),
    tables.Channel: Audited(
        lambda tx, row: ("channel", f"{row.name}, of {name_of(tx, row.user_id)}"),
        shown=("destination",),
        actions=(Happening.CREATED, Happening.REMOVED),
    ),
    tables.Worker: Audited(_named("worker"), shown=("draining", "forgotten"), only=("draining", "forgotten")),
    tables.PauseAll: Audited(
        lambda *_: ("pause", "everything"),
        action=lambda _, happening: "paused" if happening is Happening.CREATED else "resumed",
    ),
}
