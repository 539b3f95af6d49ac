"""How a turn ended, and what it used."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Ending(StrEnum):
    COMPLETED = "completed"
    FAILED = "failed"
    HALTED = "halted"
    SETUP_FAILED = "setup_failed"
    LOST = "lost"
    TIME_LIMIT = "time_limit"
    # A CLI stopped itself at the budget that it was given.
    BUDGET = "budget"
    # The three kinds of provider trouble, which are told from structured errors and never from an agent's words.
    USAGE_LIMIT = "usage_limit"
    OVERLOADED = "overloaded"
    SIGN_IN = "sign_in"


PROVIDER_TROUBLE = (Ending.USAGE_LIMIT, Ending.OVERLOADED, Ending.SIGN_IN)


@dataclass(frozen=True, slots=True)
class Outcome:
    ending: Ending
    # The agent's final reply when it completed, else the cause.
    text: str = ""
    # When the provider says to try again.
    retry_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Usage:
    """Input tokens exclude those read from or written to the provider's cache."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0
    known_cost_usd: float = 0
    unpriced_calls: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            self.input_tokens + other.input_tokens,
            self.output_tokens + other.output_tokens,
            self.cache_read_tokens + other.cache_read_tokens,
            self.cache_write_tokens + other.cache_write_tokens,
            self.known_cost_usd + other.known_cost_usd,
            self.unpriced_calls + other.unpriced_calls,
        )

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens + self.cache_read_tokens + self.cache_write_tokens

    @property
    def cost_usd(self) -> float | None:
        """None when any call had no known price: an unknown cost is never shown as zero."""
        return None if self.unpriced_calls else round(self.known_cost_usd, 6)
