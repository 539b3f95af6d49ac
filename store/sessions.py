"""Browser sessions, and the one-time links that open them."""

import secrets

from sqlmodel import col, delete, select

from domain.errors import Unauthenticated
from domain.users import SESSION_LIFE, Purpose, TokenKind
from store import people
from store.database import Tx
from store.tables import Link, Token, User

_SPENT = {
    Purpose.SIGN_IN: "This link has been used, or has expired. `stoker board` makes a new one.",
    Purpose.SET_PASSWORD: "This link has been used, or has expired. Ask an administrator for a new one.",
}


def make_link(tx: Tx, user_id: str, purpose: Purpose) -> tuple[Link, str]:
    tx.exec(delete(Link).where(col(Link.expires_at) <= tx.now))
    code = secrets.token_urlsafe(24)
    link = Link(user_id=user_id, purpose=purpose, digest=people.digest(code), expires_at=tx.now + purpose.life)
    tx.add(link)
    return link, code


def first_link(tx: Tx, on_a_terminal: bool) -> str | None:
    """What a start prints. Once the administrator has another way in, a log gets none."""
    administrator = people.first_administrator(tx)
    if administrator is None or (not on_a_terminal and (administrator.password_hash or administrator.identity)):
        return None
    return Purpose.SIGN_IN.path(make_link(tx, administrator.id, Purpose.SIGN_IN)[1])


def find_link(tx: Tx, code: str, purpose: Purpose) -> tuple[Link, User]:
    link = tx.exec(select(Link).where(Link.digest == people.digest(code), Link.purpose == purpose)).first()
    if link is None or link.expires_at <= tx.now:
        raise Unauthenticated(_SPENT[purpose])
    return link, tx.get_one(User, link.user_id)


def use_link(tx: Tx, code: str, purpose: Purpose) -> User:
    link, user = find_link(tx, code, purpose)
    tx.delete(link)
    return user


def void_links(tx: Tx, user: User) -> None:
    tx.exec(delete(Link).where(col(Link.user_id) == user.id))


def begin(tx: Tx, user: User, method: str) -> str:
    """Returns the session's secret."""
    people.admit(tx, user)
    tx.exec(delete(Token).where(col(Token.kind) == TokenKind.SESSION, col(Token.expires_at) <= tx.now))
    return people.add_token(tx, user.id, method, tx.now + SESSION_LIFE, TokenKind.SESSION)[1]


def end(tx: Tx, secret: str) -> None:
    for session in tx.exec(select(Token).where(Token.digest == people.digest(secret), Token.kind == TokenKind.SESSION)):
        tx.delete(session)


def end_all(tx: Tx, user: User, but: str = "") -> None:
    theirs = select(Token).where(Token.user_id == user.id, Token.kind == TokenKind.SESSION)
    for session in tx.exec(theirs.where(Token.digest != people.digest(but))).all():
        tx.delete(session)
