"""Task keys, and the names derived from them."""

import re
from collections.abc import Container

from domain.errors import NotFound
from domain.workers import FIRST

# Not the end of a word, as in data-1.csv or BUILD-2.
_KEY = re.compile(r"(?<![a-z])(TA|LD)-([1-9][0-9]{0,14})", re.IGNORECASE)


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
    """The workflows' queue. On one machine it is also the worker's, whose activities can therefore start eagerly."""
    return f"stoker-{installation}"


def worker_queue(installation: str, worker_id: str) -> str:
    return f"{task_queue(installation)}-{worker_id}"


def sandbox_name(installation: str, key: str, worker_id: str = FIRST) -> str:
    """Two workers may share an engine, and what one clears away must never be what the other has taken over."""
    return f"stoker-{installation}-{key}" if worker_id == FIRST else f"stoker-{installation}-{worker_id}-{key}"
