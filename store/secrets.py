"""Secrets: sealed at rest, handed to sandboxes, and redacted from whatever comes back."""

import re
from collections.abc import Sequence
from functools import lru_cache

from sqlalchemy import bindparam
from sqlmodel import col, or_, select

from domain.copied_files import secrets_in
from domain.redaction import Redactor, is_too_short
from store.database import Tx
from store.people import agent_token
from store.tables import Project, Secret, Task
from store.tables.projects import SecretUse

_EVER_GIVEN = select(Secret).where(or_(Secret.project_id == bindparam("project_id"), col(Secret.project_id).is_(None)))
_JSON_TOKEN = re.compile(r'"[^"]*(?:token|key|secret|password)"\s*:\s*"([^"\\]{16,})"', re.IGNORECASE)


def put(tx: Tx, project_id: str | None, use: SecretUse, name: str, value: str) -> Secret:
    retire(tx, project_id, use, name)
    secret = Secret(project_id=project_id, use=use, name=name, sealed=tx.vault.seal(value), created_at=tx.now)
    tx.add(secret)
    tx.flush()
    return secret


def retire(tx: Tx, project_id: str | None, use: SecretUse, name: str) -> bool:
    found = [secret for secret in current(tx, project_id, use) if secret.name == name]
    for secret in found:
        secret.retired_at = tx.now
    return bool(found)


def current(tx: Tx, project_id: str | None, use: SecretUse) -> Sequence[Secret]:
    query = select(Secret).where(Secret.project_id == project_id, Secret.use == use, col(Secret.retired_at).is_(None))
    return tx.exec(query.order_by(Secret.name)).all()


class Keyring:
    """Every secret that a task may ever have been given."""

    def __init__(self, tx: Tx, holder: Task | Project) -> None:
        found = tx.all(_EVER_GIVEN, project_id=holder.project_id if isinstance(holder, Task) else holder.id)
        self._opened = [(secret, tx.vault.unseal(secret.sealed)) for secret in found]
        self._hidden = [
            (secret, part)
            for secret, value in self._opened
            for part in (secrets_in(value) if secret.use is SecretUse.FILE else (value,))
        ]
        self.agent_token = agent_token(tx.vault, holder.id if isinstance(holder, Task) else 0)
        self.redactor = _for_task(_redactor(tuple(value for _, value in self._hidden)), self.agent_token)

    def values(self, use: SecretUse) -> dict[str, str]:
        return {secret.name: value for secret, value in self._opened if secret.use is use and not secret.retired_at}

    def too_short(self) -> list[str]:
        """The names of the variables, and the kinds of the rest, that have or had a value too short to redact."""
        short = (secret for secret, value in self._hidden if value and is_too_short(value.strip()))
        return sorted({each.name if each.use is SecretUse.VARIABLE else f"a {each.use} credential" for each in short})


@lru_cache(maxsize=256)
def _for_task(known: Redactor, agent_token: str) -> Redactor:
    return Redactor([agent_token], known)


@lru_cache(maxsize=64)
def _redactor(secrets: tuple[str, ...]) -> Redactor:
    return Redactor([*secrets, *(token for secret in secrets for token in _tokens_inside(secret))])


def _tokens_inside(secret: str) -> list[str]:
    """A sign-in file or a service account is JSON, and what leaks is one of the tokens in it."""
    return _JSON_TOKEN.findall(secret) if secret.lstrip().startswith("{") else []
