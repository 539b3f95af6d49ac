"""Counts what Claude Code uses call by call, so that a turn that is stopped still shows it."""

from dataclasses import astuple, replace
from typing import Any

from pydantic import BaseModel

from activities.agents.prices import priced
from activities.agents.reports import amount
from domain.limits import MAX_NAME_CHARS, storable
from domain.outcomes import Usage

_STREAMED = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_TOTALLED = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
# Subagents run side by side, and each of a reply's blocks repeats its usage.
_CALLS_REMEMBERED = 50


class Meter(BaseModel):
    """Each method returns what is new."""

    model: str = ""
    call_output_tokens: int = 0
    subagent_calls: list[str] = []
    counted: Usage = Usage()

    async def streamed(self, event: dict[str, Any]) -> Usage:
        match event:
            case {"type": "message_start", "message": {"model": str(model), "usage": dict(usage)}}:
                self.model, self.call_output_tokens = _name(model), 0
                return await self._count(replace(_tokens(usage, _STREAMED), output_tokens=0), self.model)
            case {"type": "message_delta", "usage": {"output_tokens": int(so_far)}} if (
                amount(so_far) > self.call_output_tokens
            ):
                new, self.call_output_tokens = so_far - self.call_output_tokens, so_far
                return await self._count(Usage(output_tokens=new), self.model)
        return Usage()

    async def delegated(self, message: dict[str, Any]) -> Usage:
        """A subagent's calls are not streamed: most of their output is known only when the turn ends."""
        match message:
            case {"id": str(call), "model": str(model), "usage": dict(usage)} if _name(call) not in self.subagent_calls:
                self.subagent_calls = [*self.subagent_calls[-_CALLS_REMEMBERED:], _name(call)]
                return await self._count(_tokens(usage, _STREAMED), _name(model))
        return Usage()

    def settled(self, by_model: Any) -> Usage:
        """The CLI's own count for the turn corrects ours. It also covers compaction, and searches of the web."""
        total = Usage()
        for used in by_model.values() if isinstance(by_model, dict) else ():
            if isinstance(used, dict):
                # For a model that it does not know, the CLI guesses a price.
                guessed = used.get("costBasis") == "unknown"
                cost = Usage(unpriced_calls=1) if guessed else Usage(known_cost_usd=amount(used.get("costUSD")))
                total += _tokens(used, _TOTALLED) + cost
        if not total.tokens:
            return Usage()
        if total.unpriced_calls:
            total = replace(
                total, known_cost_usd=self.counted.known_cost_usd, unpriced_calls=self.counted.unpriced_calls
            )
        counted, self.counted = self.counted, total
        return Usage(*(theirs - ours for theirs, ours in zip(astuple(total), astuple(counted), strict=True)))

    async def _count(self, tokens: Usage, model: str) -> Usage:
        spent = await priced(tokens, model)
        self.counted += spent
        return spent


def _tokens(usage: dict[str, Any], names: tuple[str, ...]) -> Usage:
    return Usage(*(int(amount(usage.get(name))) for name in names))


def _name(text: str) -> str:
    return storable(text[:MAX_NAME_CHARS])
