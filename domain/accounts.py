"""What an account holds, and what its provider reports about it."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from domain.errors import Invalid
from domain.network import is_loopback
from domain.projects import SandboxKind
from domain.providers import TRAITS, AccountKind, Provider


@dataclass(frozen=True, slots=True)
class UsageWindow:
    """One of the provider's own limits, such as a plan's five hours or an API key's requests a minute."""

    name: str
    # From 0 to 1.
    used: float | None = None
    resets_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class AccountNews:
    windows: tuple[UsageWindow, ...] = ()
    expires_at: datetime | None = None


def check_secret(kind: AccountKind, secret: str) -> None:
    if kind is not AccountKind.CHATGPT_SUBSCRIPTION:
        if not (secret.isascii() and secret.isprintable()) or " " in secret:
            raise Invalid("secret: a key has no spaces, line breaks or characters beyond ASCII. Copy it again.")
        return
    with suppress(ValueError, RecursionError):
        match json.loads(secret):
            case {"tokens": {"access_token": str(), "refresh_token": str()}}:
                return
    raise Invalid("secret: give the text of the auth.json that `codex login` writes.")


def gateway_advice(base_url: str | None, provider: Provider, sandbox: SandboxKind | None) -> str | None:
    """Such an address is not refused, since one of the task's own services may answer there."""
    if base_url and is_loopback(base_url) and TRAITS[provider].model_from_sandbox and sandbox is SandboxKind.DOCKER:
        return (
            f"In Docker, the account's base URL {base_url} is the container itself. For a gateway on the host, name "
            "host.docker.internal instead, and have it listen on the engine's bridge."
        )
    return None
