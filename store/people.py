"""Users, and the tokens that identify them and their agents."""

import hashlib
import hmac
import re
import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta

from sqlalchemy import bindparam
from sqlmodel import col, select

from domain.access import Person, WorkingAgent
from domain.audit import Actor
from domain.errors import Invalid, NotFound, Unauthenticated
from domain.users import SESSION_LIFE, TokenKind
from store import access
from store.database import Tx
from store.home import Home, create_once
from store.tables import Task, Token, User
from store.vault import Vault

_AGENT_TOKEN = re.compile(r"stk_agent_([0-9]{1,15})_[0-9a-f]{40}")
_LONGEST_LIFE = timedelta(days=36_500)
_BEARER = (
    select(User.id, User.name, User.administrator, Token.expires_at)
    .join(Token)
    .where(Token.digest == bindparam("digest"), ~col(User.disabled))
)


def first_administrator(tx: Tx) -> User | None:
    able = select(User).where(User.administrator, ~col(User.disabled), ~col(User.invited))
    return tx.exec(able.order_by(col(User.created_at))).first()


def admit(tx: Tx, user: User) -> None:
    """A user has proved who they are."""
    if user.disabled:
        raise Unauthenticated("This user is disabled. Ask an administrator.")
    tx.actor = Actor(user.id, user.name, tx.actor.address if tx.actor else "")
    user.invited, user.signed_in_at = False, tx.now


def ensure_administrator(tx: Tx, home: Home) -> None:
    """First start makes an administrator, whose token is the setting's, or else a new one in the home's token file.

    On one machine, deleting that file makes the next start issue another. With many, most homes never have it.
    """
    administrator, given = first_administrator(tx), tx.settings.admin_token
    if administrator and not given and (home.token.exists() or tx.settings.database_url):
        return
    if not administrator:
        administrator = User(name="admin", administrator=True, created_at=tx.now)
        tx.add(administrator)
    if not given:
        # The file comes first: after a crash in between, the next start finds no user and takes the file's token.
        create_once(home.token, _new_secret() + "\n")
    known = digest((given.get_secret_value() if given else home.token.read_text()).strip())
    if tx.exec(select(Token).where(Token.digest == known)).first():
        return
    for old in tx.exec(select(Token).where(Token.name == home.token.name, Token.user_id == administrator.id)):
        tx.delete(old)
    tx.add(Token(user_id=administrator.id, name=home.token.name, digest=known, created_at=tx.now))


def issue_token(
    tx: Tx, user_id: str, name: str, expires_at: datetime | None, limit: datetime | None = None
) -> tuple[Token, str]:
    if expires_at and not tx.now < expires_at < tx.now + _LONGEST_LIFE:
        raise Invalid("expires_at: give a time in the next hundred years, or none.")
    return add_token(tx, user_id, name, min(filter(None, (expires_at, limit)), default=None), TokenKind.API)


def limit_of(tx: Tx, secret: str) -> datetime | None:
    """A token that expires makes nothing that outlasts it. A session of the full length sets no limit."""
    token = tx.exec(select(Token).where(Token.digest == digest(secret))).first()
    if token is None:
        raise Unauthenticated("That token has just been revoked.")
    whole_session = token.kind is TokenKind.SESSION and token.expires_at == token.created_at + SESSION_LIFE
    return None if whole_session else token.expires_at


def add_token(tx: Tx, user_id: str, name: str, expires_at: datetime | None, kind: TokenKind) -> tuple[Token, str]:
    secret = _new_secret()
    token = Token(
        user_id=user_id, kind=kind, name=name, digest=digest(secret), created_at=tx.now, expires_at=expires_at
    )
    tx.add(token)
    return token, secret


def tokens_of(tx: Tx, person: Person) -> Sequence[Token]:
    theirs = select(Token).where(Token.user_id == person.id, Token.kind == TokenKind.API)
    return tx.exec(theirs.order_by(col(Token.created_at))).all()


def revoke_token(tx: Tx, person: Person, token_id: str) -> None:
    token = tx.get(Token, token_id)
    if token is None or token.user_id != person.id:
        raise NotFound("You have no such token.")
    revoke(tx, [token])


def revoke(tx: Tx, tokens: Sequence[Token]) -> None:
    for token in tokens:
        tx.delete(token)
        access.announce_change(tx)


def agent_token(vault: Vault, task_id: int) -> str:
    """Derived, not stored. It is the same for every turn, because an agent stays alive between them."""
    return f"stk_agent_{abs(task_id)}_{vault.sign(f'agent {task_id}'.encode())[:40]}"


def authenticate(tx: Tx, secret: str) -> Person | WorkingAgent:
    if (match := _AGENT_TOKEN.fullmatch(secret)) and hmac.compare_digest(secret, agent_token(tx.vault, int(match[1]))):
        task = tx.get(Task, int(match[1]))
        if task is None or not task.status.turn_open or task.status.halt:
            raise Unauthenticated("An agent's token works only while its turn is open.")
        return WorkingAgent(task.id)
    found = tx.connection().execute(_BEARER, {"digest": digest(secret)}).first()
    if found is None:
        raise Unauthenticated(
            "That token is unknown or revoked, or its user is disabled. The first one is in the home's `token` file."
        )
    user_id, name, administrator, expires_at = found
    if expires_at and expires_at <= tx.now:
        raise Unauthenticated("That token has expired. Make a new one.")
    return Person(user_id, name, administrator)


def _new_secret() -> str:
    return f"stk_{secrets.token_urlsafe(32)}"


def digest(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
