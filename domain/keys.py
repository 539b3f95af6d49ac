"""Task keys, and the names derived from them."""

import re
from collections.abc import Container

from domain.errors import NotFound

_KEY = re.compile(r"(TA|LD)-([1-9][0-9]{0,14})", re.IGNORECASE)


def task_key(number: int) -> str:
    """A question to a lead is a task too, and has a negative number so as to use up no key of the board's."""
    return f"TA-{number}" if number > 0 else f"LD-{-number}"


def number_in(text: str) -> int | None:
    match = _KEY.fullmatch(text)
    return int(match[2]) * (1 if match[1].upper() == "TA" else -1) if match else None


def numbers_in(text: str) -> set[int]:
    return {task_number(match[0]) for match in _KEY.finditer(text)}


def without_keys(text: str, numbers: Container[int]) -> str:
    return _KEY.sub(lambda match: "another task" if task_number(match[0]) in numbers else match[0], text)


def task_number(key: str) -> int:
    number = number_in(key)
    if number is None:
        raise NotFound("There is no such task. A task's key looks like TA-12.")
    return number


def task_queue(installation: str) -> str:
    """The workflows' queue. It is also that of the home's own machine, whose activities can therefore start eagerly."""
    return f"stoker-{installation}"


def sandbox_name(installation: str, key: str) -> str:
    return f"stoker-{installation}-{key}"
