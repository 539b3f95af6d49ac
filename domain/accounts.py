"""What an account holds, and what its provider reports about it."""

import json
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from domain.errors import Invalid
from domain.providers import AccountKind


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
