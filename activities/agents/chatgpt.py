"""A ChatGPT sign-in: the auth.json that `codex login` writes, and that Codex rewrites each time it refreshes it."""

import base64
import json
from datetime import UTC, datetime
from pathlib import Path

from pydantic import AwareDatetime, BaseModel, ValidationError

from activities.agents.reports import moment
from activities.live_turn import LiveTurn
from activities.sandbox import untrusted
from domain.limits import MAX_VARIABLE_CHARS
from store.secrets import Keyring
from store.tables import Account
from store.tables.projects import SecretUse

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


def in_sandbox(turn: LiveTurn) -> str:
    content = untrusted.read(Path(turn.sandbox.outside.home, SIGN_IN_FILE), MAX_VARIABLE_CHARS)
    return (content or b"").decode(errors="replace")


async def in_store(turn: LiveTurn, account: Account) -> str:
    """A refresh token works once, and any task may have used it since this turn began."""
    keyring = await turn.database.read(Keyring, turn.brief.task)
    turn.redactor = keyring.redactor
    return keyring.values(SecretUse.ACCOUNT)[account.id]


async def hand_back(turn: LiveTurn, account: Account, refreshed: str) -> None:
    if renews(refreshed, await in_store(turn, account)):
        turn.progress.renewed_secret = refreshed
        await turn.commit()
        # The redactor learns the new tokens before any line that could hold them is stored.
        await in_store(turn, account)
