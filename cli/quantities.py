"""Reads lengths of time, money and counts as people type them. An option left out or given empty stays so."""

import re

from domain.errors import Invalid

_NUMBER = r"\d{1,15}(?:\.\d+)?"
_UNITS = {
    "s|secs?|seconds?": 1,
    "m|mins?|minutes?": 60,
    "h|hrs?|hours?": 3600,
    "d|days?": 86_400,
    "w|weeks?": 604_800,
}
_PART = rf"({_NUMBER}) ?({'|'.join(_UNITS)})(?![a-z]) ?"
_FACTORS = {"": 1, "k": 10**3, "m": 10**6}


def delay(text: str) -> int | None:
    """The seconds in `90m` or `1h 30m`, or None if it is nothing of the kind."""
    if not re.fullmatch(f"(?:{_PART})+", text):
        return None
    parts = re.findall(_PART, text)
    return round(
        sum(float(n) * size for n, unit in parts for names, size in _UNITS.items() if re.fullmatch(names, unit))
    )


def seconds(option: str, text: str | None) -> int | str | None:
    if not text:
        return text
    if (found := delay(text.strip() + ("s" if text.strip().isdecimal() else ""))) is None:
        raise Invalid(f"{option}: {text} is no length of time. Write seconds, or the like of 90m, 1h30m or 2d.")
    return found


def dollars(option: str, text: str | None) -> float | str | None:
    if not text:
        return text
    if not (found := re.fullmatch(rf"\$?({_NUMBER}|\.\d+)", text.strip())):
        raise Invalid(f"{option}: {text} is no amount of US dollars. Write the like of 20 or 0.50, with no comma.")
    return float(found[1])


def count(option: str, text: str | None) -> int | str | None:
    if not text:
        return text
    if not (found := re.fullmatch(rf"(\d{{1,15}})|({_NUMBER})([km])", text.strip().lower())):
        raise Invalid(f"{option}: {text} is no count. Write the like of 250000, 250k or 1.5M, with no separators.")
    return round(float(found[1] or found[2]) * _FACTORS[found[3] or ""])
