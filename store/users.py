"""Inviting, changing, disabling and removing users."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqlmodel import col, select

from domain.errors import Conflict
from domain.users import Purpose
from store import access, accounts, channels, lending, passwords, people, sessions, slots
from store.database import Tx
from store.rows import find, revise
from store.tables import Link, Member, Secret, Token, User


def everyone(tx: Tx) -> Sequence[User]:
    return tx.exec(select(User).where(col(User.deleted_at).is_(None)).order_by(col(User.created_at))).all()


def create(tx: Tx, name: str, email: str, administrator: bool) -> User:
    user = User(name=name, email=email, administrator=administrator, invited=True, created_at=tx.now)
    _refuse_double(tx, user.id, name, email)
    tx.add(user)
    tx.flush()
    return user


def edit(tx: Tx, user_id: str, changes: Mapping[str, Any], version: int | None) -> User:
    user = find(tx, User, user_id)
    email = changes.get("email", user.email)
    _refuse_double(tx, user.id, changes.get("name", user.name), email)
    if email != user.email:
        # Both belonged to whoever had the old address.
        user.identity = None
        sessions.void_links(tx, user.id)
    with lending.ending_with_access(tx, user.id):
        revise(user, changes, version)
        access.announce_change(tx)
    if people.first_administrator(tx) is None:
        raise Conflict(f"{user.name} is the last administrator. First make another, who has signed in.")
    if user.disabled:
        sessions.end_all(tx, user.id)
    elif changes.keys() & {"disabled", "administrator"}:
        slots.wake_blocked(tx)
    return user


def remove(tx: Tx, user_id: str) -> None:
    """Their tasks stay, under their name. Their email address is free for a new user, who inherits nothing."""
    gone = {"disabled": True, "administrator": False, "email": None, "password_hash": None, "identity": None}
    user = edit(tx, user_id, gone | {"deleted_at": tx.now}, None)
    people.revoke(tx, tx.exec(select(Token).where(Token.user_id == user.id)).all())
    for member in tx.exec(select(Member).where(Member.user_id == user.id)).all():
        tx.delete(member)
    for secret in tx.exec(select(Secret).where(Secret.owner_id == user.id, col(Secret.retired_at).is_(None))).all():
        secret.retired_at = tx.now
    for channel in channels.of(tx, user.id):
        tx.delete(channel)
    for account in accounts.visible_to(tx, user.id):
        if account.owner_id:
            accounts.remove(tx, access.person(tx, user.id), account.id)


def invite(tx: Tx, user: User) -> tuple[Link, str]:
    """The link sets a password, so it is also how one is reset. It replaces any earlier link."""
    if user.disabled:
        raise Conflict(f"{user.name} is disabled. Enable them first.")
    _require_email(user)
    sessions.void_links(tx, user.id)
    return sessions.make_link(tx, user.id, Purpose.SET_PASSWORD)


def accept(tx: Tx, code: str, password_hash: str) -> sessions.Begun:
    _, user = sessions.find_link(tx, code, Purpose.SET_PASSWORD)
    set_password(tx, user, password_hash)
    return sessions.begin(tx, user, "invitation")


def who_may_set_password(tx: Tx, user_id: str) -> User:
    passwords.require_allowed(tx.settings)
    user = find(tx, User, user_id)
    _require_email(user)
    if user.identity and not user.password_hash:
        # It would keep them in after the provider has shut them out.
        raise Conflict("You use single sign-on. Only an administrator's link can give you a password too.")
    return user


def set_password(tx: Tx, user: User, password_hash: str, keep_session: str = "") -> None:
    revise(user, {"password_hash": password_hash}, None)
    sessions.end_all(tx, user.id, but=keep_session)
    passwords.forget_attempts(tx, user)


def _require_email(user: User) -> None:
    if not user.email:
        raise Conflict(f"{user.name} has no email address to sign in with. Set one with `stoker user edit --email`.")


def _refuse_double(tx: Tx, user_id: str, name: str, email: str | None) -> None:
    """Events and comments name their author, so no two users share a name."""
    for other in everyone(tx):
        if other.id != user_id and email and other.email == email:
            raise Conflict("Another user has that email address.")
        if other.id != user_id and other.name.casefold() == name.casefold():
            raise Conflict(f"Another user is named {other.name}. Choose another name.")
