"""The rules of signing in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from math import ceil

from domain.errors import Invalid, Throttled

SESSION_LIFE = timedelta(days=30)
MIN_PASSWORD_CHARS, MAX_PASSWORD_CHARS = 12, 1000
THROTTLE_WINDOW = timedelta(minutes=15)

_EMAIL = re.compile(r"[^@\s]{1,64}@[^@\s]{1,189}")
_OWN_PAGE = re.compile(r"/(?![/\\])[!-~]{0,1000}")
_MIN_DISTINCT_CHARS = 5
# Wrong passwords that the window allows. The second is higher, so that one stranger cannot lock a user out.
_FOR_PAIR, _FOR_EMAIL, _FOR_ADDRESS = 5, 25, 50


class TokenKind(StrEnum):
    API = "api"
    SESSION = "session"


class UserState(StrEnum):
    INVITED = "invited"
    ACTIVE = "active"
    DISABLED = "disabled"


class Purpose(StrEnum):
    """What a one-time link is for. The value is its page on the board."""

    SIGN_IN = "sign-in"
    SET_PASSWORD = "invitation"

    @property
    def life(self) -> timedelta:
        return timedelta(minutes=15) if self is Purpose.SIGN_IN else timedelta(days=7)

    def path(self, code: str) -> str:
        """A browser sends the part after the # to no server, so no proxy logs it."""
        return f"/{self}#{code}"


@dataclass(frozen=True, slots=True)
class Guess:
    """A password that was wrong, or is still being checked."""

    email: str
    address: str
    at: datetime


def check_email(email: str) -> None:
    if not (_EMAIL.fullmatch(email) and email.isprintable()):
        raise Invalid("give an email address, such as name@example.com.")


def check_password(password: str) -> None:
    if not MIN_PASSWORD_CHARS <= len(password) <= MAX_PASSWORD_CHARS:
        raise Invalid(f"use {MIN_PASSWORD_CHARS} to {MAX_PASSWORD_CHARS} characters. A few unrelated words will do.")
    if len(set(password)) < _MIN_DISTINCT_CHARS:
        raise Invalid(f"use at least {_MIN_DISTINCT_CHARS} different characters.")


def throttle(guess: Guess, earlier: Sequence[Guess]) -> None:
    recent = [each for each in earlier if each.at > guess.at - THROTTLE_WINDOW]
    for_email = [each for each in recent if each.email == guess.email]
    counted = (
        ([each for each in for_email if each.address == guess.address], _FOR_PAIR),
        (for_email, _FOR_EMAIL),
        ([each for each in recent if each.address == guess.address], _FOR_ADDRESS),
    )
    barring = [sorted(each.at for each in guesses)[-limit] for guesses, limit in counted if len(guesses) >= limit]
    if barring:
        seconds = ceil((max(barring) + THROTTLE_WINDOW - guess.at).total_seconds())
        raise Throttled(f"Too many wrong passwords. Try again in {ceil(seconds / 60)} min.", seconds)


def own_page(path: str) -> str:
    """Where a sign-in may end. A browser reads `//host` and `/\\host` as other sites, and drops tabs first."""
    return path if _OWN_PAGE.fullmatch(path) else "/"
