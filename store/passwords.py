"""Hashing and checking passwords. Both are slow on purpose, so neither happens inside a transaction."""

import asyncio
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING

from sqlmodel import col, delete, or_, select

from domain.audit import Actor
from domain.errors import Forbidden, Unauthenticated
from domain.users import THROTTLE_WINDOW, Guess, throttle
from store import audit
from store.database import Database, Tx
from store.settings import Settings
from store.tables import Attempt, User

if TYPE_CHECKING:
    from pwdlib import PasswordHash

# Each hash takes 64 MiB.
_hashing = ThreadPoolExecutor(2, "passwords")
_WRONG = "The email address or the password is wrong, or the user is disabled."


def require_allowed(settings: Settings) -> None:
    if not settings.password_sign_in:
        raise Forbidden("Passwords are turned off here. Use single sign-on, and make a token in your profile.")


async def hashed(password: str) -> str:
    return await asyncio.wrap_future(_hashing.submit(lambda: _hasher().hash(_canonical(password))))


async def verify(database: Database, email: str, password: str, address: str) -> User:
    """The attempt is stored before the check, so that guesses sent side by side are counted too."""
    require_allowed(database.settings)
    user = await database.write(_attempt, email, address)
    if user and user.password_hash:
        known = user.password_hash
        if (
            await asyncio.wrap_future(_hashing.submit(lambda: _hasher().verify(_canonical(password), known)))
            and not user.disabled
        ):
            return user
    else:
        # The answer takes as long whether or not the user exists.
        await hashed(password)
    await database.write(_note_refusal, user, address)
    raise Unauthenticated(_WRONG)


def confirm(tx: Tx, verified: User, address: str) -> User:
    """For the transaction that acts on a right password, which may have been changed since it was checked."""
    user = tx.get_one(User, verified.id)
    if user.password_hash != verified.password_hash:
        raise Unauthenticated(_WRONG)
    tx.exec(delete(Attempt).where(col(Attempt.email) == _veiled(tx, user.email), col(Attempt.address) == address))
    return user


def forget_attempts(tx: Tx, user: User) -> None:
    tx.exec(delete(Attempt).where(col(Attempt.email) == _veiled(tx, user.email)))


def _attempt(tx: Tx, email: str, address: str) -> User | None:
    guess = Guess(_veiled(tx, email), address, tx.now)
    earlier = tx.exec(select(Attempt).where(or_(Attempt.email == guess.email, Attempt.address == address)))
    throttle(guess, [Guess(each.email, each.address, each.at) for each in earlier])
    tx.exec(delete(Attempt).where(col(Attempt.at) <= tx.now - THROTTLE_WINDOW))
    tx.add(Attempt(email=guess.email, address=address, at=tx.now))
    return tx.exec(select(User).where(User.email == email)).first()


def _note_refusal(tx: Tx, user: User | None, address: str) -> None:
    tx.actor = Actor(None, None, address)
    reason = "no such user" if user is None else "disabled" if user.disabled else "wrong password"
    audit.record(tx, "session", "refused", user.name if user else "an unknown address", {"reason": reason})


def _veiled(tx: Tx, email: str | None) -> str:
    """People type their password into the wrong box."""
    return tx.vault.sign(f"attempt {email}".encode())


def _canonical(password: str) -> str:
    """Keyboards differ in how they encode an accent."""
    return unicodedata.normalize("NFKC", password)


@cache
def _hasher() -> "PasswordHash":
    from pwdlib import PasswordHash

    return PasswordHash.recommended()
