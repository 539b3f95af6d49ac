"""Inviting, changing, disabling and removing users."""

from collections.abc import Sequence

from sqlmodel import col, select

from domain.errors import Conflict
from domain.users import Purpose
from store import passwords, sessions
from store.database import Tx
from store.tables import Link, User


def everyone(tx: Tx) -> Sequence[User]:
    return tx.exec(select(User).where(col(User.deleted_at).is_(None)).order_by(col(User.created_at))).all()


def create(tx: Tx, name: str, email: str, administrator: bool) -> User:
    user = User(name=name, email=email, administrator=administrator, invited=True, created_at=tx.now)
    _refuse_double(tx, user.id, name, email)
    tx.add(user)
    tx.flush()
    return user


def invite(tx: Tx, user: User) -> tuple[Link, str]:
    """The link sets a password, so it is also how one is reset. It replaces any earlier link."""
    if user.disabled or not user.email:
        raise Conflict(f"Only an enabled user with an email address can set a password. Mend that for {user.name}.")
    sessions.void_links(tx, user)
    return sessions.make_link(tx, user.id, Purpose.SET_PASSWORD)


def set_password(tx: Tx, user: User, password_hash: str, keep_session: str = "") -> None:
    user.password_hash = password_hash
    sessions.end_all(tx, user, but=keep_session)
    sessions.void_links(tx, user)
    passwords.forget_attempts(tx, user)


def _refuse_double(tx: Tx, user_id: str, name: str, email: str | None) -> None:
    """Events and comments name their author, so no two users share a name."""
    for other in everyone(tx):
        if other.id != user_id and email and other.email == email:
            raise Conflict("Another user has that email address.")
        if other.id != user_id and other.name.casefold() == name.casefold():
            raise Conflict(f"Another user is named {other.name}. Choose another name.")
