"""What an ACP agent has used. It may report tokens by the call, by the turn or as a total, and a running cost."""

from dataclasses import astuple, replace
from typing import Literal

from acp import schema
from pydantic import BaseModel, ValidationError

from activities.agents.prices import priced
from activities.agents.reports import amount
from domain.outcomes import Usage


class Meter(BaseModel):
    # An agent that reports tokens in several ways is counted by the one that it used first.
    counts: Literal["calls", "turns", "totals"] | None = None
    tokens: Usage = Usage()
    cost_usd: float | None = None
    # This turn's cost by the price list, which the agent's own figure replaces.
    estimate: Usage = Usage()

    async def count_call(self, update: schema.SessionUpdateTokenUsage, model: str) -> Usage:
        self.counts = self.counts or "calls"
        return await self._price(_usage(update.usage), update.model or model) if self.counts == "calls" else Usage()

    async def count_turn(self, reported: object, model: str) -> Usage:
        """The prompt's answer has `usage` no longer in the protocol, but many agents report tokens nowhere else."""
        if self.counts not in (None, "turns"):
            return Usage()
        try:
            tokens = _usage(schema.Usage.model_validate(reported))
        except ValidationError:
            return Usage()
        self.counts = "turns"
        return await self._price(tokens, model)

    async def count_totals(self, update: schema.UsageUpdate, model: str) -> Usage:
        spent = Usage()
        if update.cumulative_usage and self.counts in (None, "totals"):
            total = _usage(update.cumulative_usage)
            # A total that has fallen was started again by a new process.
            before = self.tokens if total.tokens >= self.tokens.tokens else Usage()
            self.counts, self.tokens = "totals", total
            more = Usage(*(max(0, now - then) for now, then in zip(astuple(total), astuple(before), strict=True)))
            spent += await self._price(more, model)
        if update.cost and update.cost.currency == "USD":
            cost, earlier = amount(update.cost.amount), self.cost_usd or 0
            rise = cost - earlier if cost >= earlier else cost
            spent += Usage(
                known_cost_usd=rise - self.estimate.known_cost_usd, unpriced_calls=-self.estimate.unpriced_calls
            )
            self.cost_usd, self.estimate = cost, Usage()
        return spent

    async def _price(self, tokens: Usage, model: str) -> Usage:
        if self.cost_usd is not None or not tokens.tokens:
            return tokens
        spent = await priced(tokens, model) if model else replace(tokens, unpriced_calls=1)
        self.estimate += spent
        return spent


def _usage(reported: schema.Usage | schema.CumulativeUsage) -> Usage:
    """The protocol's total is input plus output, and its input includes the cache."""
    total, output, read, written = (
        int(amount(count))
        for count in (
            reported.total_tokens,
            reported.output_tokens,
            reported.cached_read_tokens,
            reported.cached_write_tokens,
        )
    )
    return Usage(max(0, total - output - read - written), output, read, written)
