"""What a model call costs."""

import asyncio
from dataclasses import replace

from domain.outcomes import Usage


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
        return replace(tokens, known_cost_usd=float(genai_prices.calc_price(counted, model).total_price))
    except LookupError:
        return replace(tokens, unpriced_calls=1)
