from collections.abc import Callable
from typing import Protocol


class Progress(Protocol):
    def begin(self, label: str, total: int | None = None, amount: Callable[[int], str] = ...) -> None:
        """`amount` words a count. By default it is of bytes."""

    def advance(self, count: int) -> None: ...
