"""Limits on money, tokens and time."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from enum import StrEnum

from domain.errors import Invalid


class Per(StrEnum):
    RUN = "run"
    # With all of its descendants.
    TASK = "task"
    DAY = "day"
    MONTH = "month"
    TOTAL = "total"


@dataclass(frozen=True, slots=True)
class Amounts:
    """None is no limit."""

    cost_usd: float | None = None
    tokens: int | None = None
    seconds: float | None = None


@dataclass(frozen=True, slots=True)
class Spent:
    cost_usd: float = 0
    tokens: int = 0
    seconds: float = 0
    # Calls that `cost_usd` leaves out, because their price is unknown.
    unpriced_calls: int = 0


@dataclass(frozen=True, slots=True)
class Balance:
    """One budget, as it stands for one task."""

    id: str
    # Whose it is, as in "the project's".
    whose: str
    per: Per
    limit: Amounts
    spent: Spent
    renews_at: datetime | None

    @property
    def left(self) -> Amounts:
        limit, spent = self.limit, self.spent
        return Amounts(
            # Rounded, or five steps of $0.10 could fall a hair short of $0.50.
            None if limit.cost_usd is None else round(limit.cost_usd - spent.cost_usd, 6),
            None if limit.tokens is None else limit.tokens - spent.tokens,
            None if limit.seconds is None else limit.seconds - spent.seconds,
        )

    @property
    def exhaustion(self) -> str | None:
        """What has run out, and what would renew it."""
        left, limit = self.left, self.limit
        if left.cost_usd is not None and left.cost_usd <= 0:
            amount = f"${limit.cost_usd:,.6f}".removesuffix("0000")
        elif left.tokens is not None and left.tokens <= 0:
            amount = f"{limit.tokens:,} tokens"
        elif left.seconds is not None and left.seconds <= 0:
            amount = f"{limit.seconds:,.0f} s"
        else:
            return None
        span = "in all" if self.per is Per.TOTAL else f"a {self.per}"
        wait = f", or wait until {self.renews_at:%Y-%m-%d %H:%M} UTC" if self.renews_at else ""
        return f"{self.whose} budget of {amount} {span} is used up. Raise the budget {self.id}{wait}."


def check_limit(limit: Amounts) -> None:
    if limit == Amounts():
        raise Invalid("A budget needs a limit: give max_cost_usd, max_tokens or max_seconds.")


def period(per: Per, now: datetime) -> tuple[date, datetime] | None:
    """The first day that counts, and when the count starts again. Days are UTC's."""
    today = now.astimezone(UTC).date()
    if per is Per.DAY:
        first, following = today, today + timedelta(days=1)
    elif per is Per.MONTH:
        first = today.replace(day=1)
        following = (first + timedelta(days=32)).replace(day=1)
    else:
        return None
    return first, datetime.combine(following, time(), UTC)


def allowance(balances: Iterable[Balance]) -> Amounts:
    """What is left under all of them together."""
    left = [balance.left for balance in balances]
    return Amounts(
        min((each.cost_usd for each in left if each.cost_usd is not None), default=None),
        min((each.tokens for each in left if each.tokens is not None), default=None),
        min((each.seconds for each in left if each.seconds is not None), default=None),
    )


def exhausted(balances: Iterable[Balance]) -> Balance | None:
    """Of those that are used up, the one that keeps the task back longest."""
    never = datetime.max.replace(tzinfo=UTC)
    return max((each for each in balances if each.exhaustion), key=lambda each: each.renews_at or never, default=None)
