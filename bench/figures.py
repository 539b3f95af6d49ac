"""What a row reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from statistics import median
from typing import Self


class CannotRun(Exception):
    """This machine lacks something that the row needs."""


class WrongResult(Exception):
    """Stoker did not do what the row times, so there is no figure."""


def require(condition: object, complaint: str) -> None:
    if not condition:
        raise WrongResult(complaint)


@dataclass(frozen=True)
class Figure:
    name: str
    value: float
    unit: str
    p95: float | None = None
    samples: int = 1
    floor: float | None = None
    at_most: float | None = None
    at_least: float | None = None

    @classmethod
    def latency(
        cls, name: str, seconds: Sequence[float], *, floor: Self | None = None, at_most: float | None = None
    ) -> Self:
        """In milliseconds, as is the target: the median, and the 95th percentile by nearest rank."""
        ordered = sorted(each * 1000 for each in seconds)
        p95 = ordered[ceil(0.95 * len(ordered)) - 1]
        return cls(name, median(ordered), "ms", p95, len(ordered), floor.value if floor else None, at_most)

    @property
    def ratio(self) -> float | None:
        return self.value / self.floor if self.floor else None

    @property
    def met(self) -> bool | None:
        if self.at_most is not None:
            return self.value <= self.at_most
        return None if self.at_least is None else self.value >= self.at_least
