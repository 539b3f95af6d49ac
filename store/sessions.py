"""Browser sessions, and the one-time links that open them."""

import secrets
from datetime import datetime

from sqlmodel import col, delete, select

from domain.errors import Unauthenticated
from domain.users import SESSION_LIFE, Purpose, TokenKind
from store import people
from store.database import Tx
from store.tables import Link, Token, User

# The user, and the secret of their new session.
Begun = tuple[User, str]

_SESSIONS = select(Token).where(Token.kind == TokenKind.SESSION)
_SPENT = {
    Purpose.SIGN_IN: "This link has been used, or has expired. `stoker board` makes a new one.",
    Purpose.SET_PASSWORD: "This link has been used, or has expired. Ask an administrator for a new one.",
}


def make_link(tx: Tx, user_id: str, purpose: Purpose, limit: datetime | None = None) -> tuple[Link, str]:
    tx.exec(delete(Link).where(col(Link.expires_at) <= tx.now))
    code = secrets.token_urlsafe(24)
    link = Link(
        user_id=user_id,
        purpose=purpose,
        digest=people.digest(code),
        expires_at=_until(tx.now + purpose.life, limit),
        access_ends_at=limit,
    )
    tx.add(link)
    return link, code


def first_link(tx: Tx, on_a_terminal: bool) -> str | None:
    """What a start prints. Once the administrator has another way in, a log gets none."""
    administrator = people.first_administrator(tx)
    if administrator is None:
        return None
    if not on_a_terminal and (administrator.password_hash or administrator.identity or tx.settings.admin_token):
        return None
    return Purpose.SIGN_IN.path(make_link(tx, administrator.id, Purpose.SIGN_IN)[1])


def find_link(tx: Tx, code: str, purpose: Purpose) -> tuple[Link, User]:
    link = tx.exec(select(Link).where(Link.digest == people.digest(code), Link.purpose == purpose)).first()
    if link is None or link.expires_at <= tx.now:
        raise Unauthenticated(_SPENT[purpose])
    return link, tx.get_one(User, link.user_id)


def begin_by_link(tx: Tx, code: str) -> Begun:
    link, user = find_link(tx, code, Purpose.SIGN_IN)
    tx.delete(link)
    return begin(tx, user, "link", link.access_ends_at)


def void_links(tx: Tx, user_id: str) -> None:
    tx.exec(delete(Link).where(col(Link.user_id) == user_id))


def begin(tx: Tx, user: User, method: str, limit: datetime | None = None) -> Begun:
    people.admit(tx, user)
    tx.exec(delete(Token).where(col(Token.kind) == TokenKind.SESSION, col(Token.expires_at) <= tx.now))
    return user, people.add_token(tx, user.id, method, _until(tx.now + SESSION_LIFE, limit), TokenKind.SESSION)[1]


def end(tx: Tx, secret: str) -> None:
    people.revoke(tx, tx.exec(_SESSIONS.where(Token.digest == people.digest(secret))).all())


def end_all(tx: Tx, user_id: str, but: str = "") -> None:
    """A sign-in link is a session in waiting, so those go too."""
    people.revoke(tx, tx.exec(_SESSIONS.where(Token.user_id == user_id, Token.digest != people.digest(but))).all())
    void_links(tx, user_id)


def _until(end: datetime, limit: datetime | None) -> datetime:
    return min(end, limit or end)
