"""A ChatGPT sign-in: the auth.json that `codex login` writes, and that Codex rewrites each time it refreshes it."""

import base64
import json
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import AwareDatetime, BaseModel, ValidationError

from activities.agents.reports import moment
from activities.sandbox import untrusted
from activities.sandbox.base import Sandbox
from domain.limits import MAX_VARIABLE_CHARS
from store.secrets import Keyring
from store.tables import Account
from store.tables.projects import SecretUse

if TYPE_CHECKING:
    from activities.live_turn import LiveTurn

SIGN_IN_FILE = "auth.json"


class _Tokens(BaseModel):
    id_token: str
    access_token: str
    refresh_token: str
    account_id: str | None = None


class SignIn(BaseModel):
    tokens: _Tokens
    last_refresh: AwareDatetime = datetime.fromtimestamp(0, UTC)

    @staticmethod
    def parse(text: str) -> "SignIn | None":
        try:
            return SignIn.model_validate_json(text)
        except ValidationError:
            return None

    @property
    def expires_at(self) -> datetime | None:
        """When the access token, a JWT, runs out. Codex refreshes it then."""
        try:
            claims = json.loads(base64.urlsafe_b64decode(self.tokens.access_token.split(".")[1] + "=="))
            return moment(claims["exp"])
        except (ValueError, LookupError, TypeError, RecursionError):
            return None


def renews(newer: str, older: str) -> bool:
    new, old = SignIn.parse(newer), SignIn.parse(older)
    return bool(new and old and new.tokens.account_id == old.tokens.account_id and new.last_refresh > old.last_refresh)


def in_sandbox(sandbox: Sandbox) -> str:
    content = untrusted.read(Path(sandbox.outside.home, SIGN_IN_FILE), MAX_VARIABLE_CHARS)
    return (content or b"").decode(errors="replace")


def sign_out(sandbox: Sandbox) -> None:
    """Once Codex has ended and its turn is stored, which hands back a refreshed sign-in. Each launch writes it anew."""
    # An agent that keeps the file from being deleted could as well have copied it.
    with suppress(OSError):
        if SignIn.parse(in_sandbox(sandbox)):
            Path(sandbox.outside.home, SIGN_IN_FILE).unlink()


async def in_store(turn: "LiveTurn", account: Account) -> str:
    """A refresh token works once, and any task may have used it since this turn began."""
    keyring = await turn.database.read(Keyring, turn.brief.task)
    turn.redactor = keyring.redactor
    return keyring.values(SecretUse.ACCOUNT)[account.id]


async def hand_back(turn: "LiveTurn", account: Account, refreshed: str) -> None:
    if renews(refreshed, await in_store(turn, account)):
        turn.progress.renewed_secret = refreshed
        await turn.commit()
        # The redactor learns the new tokens before any line that could hold them is stored.
        await in_store(turn, account)
