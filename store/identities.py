"""Finds the user for someone whom the OpenID Connect provider has identified."""

from itertools import count

from sqlmodel import select

from domain.audit import Actor
from domain.identities import Identity, Refusal, Refused
from store import audit, sessions, users
from store.database import Tx
from store.tables import User


def sign_in(tx: Tx, identity: Identity) -> sessions.Begun:
    user = tx.exec(select(User).where(User.identity == identity.key)).first() or _first_time(tx, identity)
    if user.disabled:
        raise Refused(Refusal.DISABLED)
    return sessions.begin(tx, user, "single sign-on")


def note_refusal(tx: Tx, identity: Identity, refusal: Refusal, address: str) -> None:
    tx.actor = Actor(None, None, address)
    audit.record(tx, "session", "refused", identity.email or identity.key, {"reason": refusal.replace("_", " ")})


def _first_time(tx: Tx, identity: Identity) -> User:
    if identity.email is None:
        raise Refused(Refusal.UNVERIFIED)
    user = tx.exec(select(User).where(User.email == identity.email)).first()
    if user is None:
        if not identity.may_join(tx.settings.oidc_domains):
            raise Refused(Refusal.NOT_INVITED)
        user = users.create(tx, _unused_name(tx, identity.name), identity.email, administrator=False)
    if not identity.may_replace(user.identity):
        raise Refused(Refusal.TAKEN)
    user.identity = identity.key
    sessions.void_links(tx, user.id)
    return user


def _unused_name(tx: Tx, wish: str) -> str:
    taken = {user.name.casefold() for user in users.everyone(tx)}
    candidates = (f"{wish} {number}" if number > 1 else wish for number in count(1))
    return next(name for name in candidates if name.casefold() not in taken)
