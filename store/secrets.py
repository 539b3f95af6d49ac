"""Secrets: sealed at rest, handed to sandboxes, and redacted from whatever comes back."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from sqlalchemy import bindparam
from sqlmodel import col, or_, select

from domain.copied_files import secrets_in
from domain.redaction import Redactor, is_too_short
from store import access
from store.database import Tx
from store.people import agent_token
from store.tables import Project, Secret, Task
from store.tables.projects import SecretUse

_EVER_GIVEN = select(Secret).where(
    or_(Secret.project_id == bindparam("project_id"), col(Secret.project_id).is_(None)),
    # Not other people's: anyone could blank a word in this task by making it a secret, or test a guess at theirs.
    or_(col(Secret.owner_id).is_(None), Secret.owner_id == bindparam("owner_id")),
)
_CARRIED = select(Secret).where(col(Secret.id).in_(bindparam("ids", expanding=True))).order_by(col(Secret.id))
_OWNED = select(Secret.id).where(Secret.owner_id == bindparam("owner_id"))
_UNNAMED = {
    SecretUse.REPOSITORY: "a repository's token",
    SecretUse.ACCOUNT: "an account's key",
    SecretUse.PERSONAL: "a personal secret",
}
_JSON_TOKEN = re.compile(r'"[^"]*(?:token|key|secret|password)"\s*:\s*"([^"\\]{16,})"', re.IGNORECASE)


def put(tx: Tx, project_id: str | None, use: SecretUse, name: str, value: str, owner_id: str | None = None) -> Secret:
    retire(tx, project_id, use, name, owner_id)
    secret = Secret(
        project_id=project_id, owner_id=owner_id, use=use, name=name, sealed=tx.vault.seal(value), created_at=tx.now
    )
    tx.add(secret)
    tx.flush()
    tx.info.pop(__name__, None)
    return secret


def retire(tx: Tx, project_id: str | None, use: SecretUse, name: str, owner_id: str | None = None) -> bool:
    found = [secret for secret in current(tx, project_id, use, owner_id) if secret.name == name]
    for secret in found:
        secret.retired_at = tx.now
    return bool(found)


def current(tx: Tx, project_id: str | None, use: SecretUse, owner_id: str | None = None) -> Sequence[Secret]:
    query = select(Secret).where(Secret.project_id == project_id, Secret.use == use, col(Secret.retired_at).is_(None))
    return tx.exec(query.where(Secret.owner_id == owner_id).order_by(Secret.name)).all()


def carried_from(tx: Tx, sources: Iterable[Task], owner_id: str) -> list[str] | None:
    """For `Task.carried_secrets`. Work that is made from other tasks may hold whatever they had been given by then."""
    ids = set[str]()
    for source in sources:
        ids.update(source.carried_secrets or ())
        ids.update(tx.all(_OWNED, owner_id=source.owner_id) if source.owner_id != owner_id else ())
    return sorted(ids) or None


class Keyring:
    """Every secret that a task may ever have been given. A project's also has those of `user_id`, who writes there."""

    def __init__(self, tx: Tx, holder: Task | Project, user_id: str | None = None) -> None:
        self._owner_id = holder.owner_id if isinstance(holder, Task) else user_id
        project_id = holder.project_id if isinstance(holder, Task) else holder.id
        self._opened = _ever_given(tx, project_id, self._owner_id)
        has_personal = any(secret.use is SecretUse.PERSONAL for secret, _ in self._opened)
        self._is_lent = has_personal and isinstance(holder, Task) and access.owner_belongs(tx, holder)
        if isinstance(holder, Task) and holder.carried_secrets:
            carried = tx.all(_CARRIED, ids=holder.carried_secrets)
            self._opened = [*self._opened, *((secret, tx.vault.unseal(secret.sealed)) for secret in carried)]
        self._hidden = [
            (secret, part)
            for secret, value in self._opened
            for part in (secrets_in(value) if secret.use is SecretUse.FILE else (value,))
        ]
        self.agent_token = agent_token(tx.vault, holder.id if isinstance(holder, Task) else 0)
        self.redactor = _for_task(_redactor(tuple(value for _, value in self._hidden)), self.agent_token)

    @staticmethod
    def name_of(task: Task) -> str:
        """Tasks that share it have the same secrets, but for their agents' tokens."""
        return " ".join((task.project_id, task.owner_id, *(task.carried_secrets or ())))

    def values(self, use: SecretUse) -> dict[str, str]:
        if use is SecretUse.PERSONAL and not self._is_lent:
            return {}
        return {
            secret.name: value
            for secret, value in self._opened
            if secret.use is use and not secret.retired_at and self._is_own(secret)
        }

    def too_short(self) -> list[str]:
        """Those that have or had a value too short to redact: the project's by name, and the rest by kind."""
        short = (
            secret for secret, value in self._hidden if self._is_own(secret) and value and is_too_short(value.strip())
        )
        return sorted({_UNNAMED.get(each.use, each.name) for each in short})

    def _is_own(self, secret: Secret) -> bool:
        return secret.owner_id in (None, self._owner_id)


def _ever_given(tx: Tx, project_id: str, owner_id: str | None) -> list[tuple[Secret, str]]:
    """Each with its value. A transaction reads and opens them once, unless it adds one."""
    known: dict[tuple[str, str | None], list[tuple[Secret, str]]] = tx.info.setdefault(__name__, {})
    if (project_id, owner_id) not in known:
        found = tx.all(_EVER_GIVEN, project_id=project_id, owner_id=owner_id)
        known[project_id, owner_id] = [(secret, tx.vault.unseal(secret.sealed)) for secret in found]
    return known[project_id, owner_id]


@lru_cache(maxsize=256)
def _for_task(known: Redactor, agent_token: str) -> Redactor:
    return Redactor([agent_token], known)


@lru_cache(maxsize=64)
def _redactor(secrets: tuple[str, ...]) -> Redactor:
    return Redactor([*secrets, *(token for secret in secrets for token in _tokens_inside(secret))])


def _tokens_inside(secret: str) -> list[str]:
    """A sign-in file or a service account is JSON, and what leaks is one of the tokens in it."""
    return _JSON_TOKEN.findall(secret) if secret.lstrip().startswith("{") else []
