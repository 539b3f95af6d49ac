"""What a model call costs, and how much a model can take in."""

import asyncio
from dataclasses import replace

from domain.outcomes import Usage

_windows: dict[str, int | None] = {}


async def context_window(model: str) -> int | None:
    if model not in _windows:
        _windows[model] = await asyncio.to_thread(_context_window, model)
    return _windows[model]


def _context_window(model: str) -> int | None:
    import genai_prices

    try:
        return genai_prices.calc_price(genai_prices.Usage(), model).model.context_window
    except LookupError:
        return None


async def priced(tokens: Usage, model: str) -> Usage:
    # In a thread, because the first call loads the price list.
    return await asyncio.to_thread(_priced, tokens, model)


def _priced(tokens: Usage, model: str) -> Usage:
    import genai_prices

    counted = genai_prices.Usage(
        input_tokens=tokens.input_tokens + tokens.cache_read_tokens + tokens.cache_write_tokens,
        cache_read_tokens=tokens.cache_read_tokens,
        cache_write_tokens=tokens.cache_write_tokens,
        output_tokens=tokens.output_tokens,
    )
    try:
        cost = float(genai_prices.calc_price(counted, model).total_price)
    except LookupError:
        cost = 0
    # The list has some models with no prices.
    return replace(tokens, known_cost_usd=cost, unpriced_calls=int(tokens.tokens > 0 and not cost))
