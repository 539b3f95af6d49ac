"""One message on its way to a webhook or a person's channel, and when it is tried again."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

# The schedule in the Standard Webhooks specification: ten attempts over three days.
RETRY_SECONDS = (5, 300, 1800, *(hours * 3600 for hours in (2, 5, 10, 14, 20, 24)))
MAX_ATTEMPTS_KEPT = 50
GONE = 410
_OVERLOADED = (429, 502, 504)
_JITTER = 0.1
_LONGEST_WAIT_ASKED = 24 * 3600


class DeliveryState(StrEnum):
    PENDING = "pending"
    DELIVERED = "delivered"
    FAILED = "failed"
    # It was not sent, since by its time there was no reason or no right to.
    DROPPED = "dropped"


@dataclass(frozen=True)
class DeliveryAttempt:
    at: datetime
    milliseconds: int = 0
    status: int | None = None
    # Stoker's own words, and None for a success. What a receiver or a library says may hold the address.
    error: str | None = None
    retry_after_seconds: float | None = None


def next_wait(schedule: Sequence[float], failures: int, attempt: DeliveryAttempt, chance: float) -> timedelta | None:
    """None means giving up. `chance` is from 0 to 1, and spreads out messages that failed together."""
    if attempt.status == GONE or failures > len(schedule):
        return None
    return timedelta(seconds=max(schedule[failures - 1] * (1 + _JITTER * chance), _asked(attempt)))


def respite(schedule: Sequence[float], attempt: DeliveryAttempt) -> timedelta | None:
    """How long a receiver that is under load gets no message at all."""
    seconds = _asked(attempt) or (schedule[0] if schedule and attempt.status in _OVERLOADED else 0)
    return timedelta(seconds=seconds) if seconds else None


def _asked(attempt: DeliveryAttempt) -> float:
    return min(max(attempt.retry_after_seconds or 0, 0), _LONGEST_WAIT_ASKED)
