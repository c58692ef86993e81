"""What an answer cost, in US dollars."""

from collections.abc import Sequence

from gbcore.support.extras import extra

from ..exchange import Usage

MILLION = 1_000_000
WRITING_SURCHARGE = 0.25  # to a cache, at both providers that count it


def cost_of(usage: Usage, model: str, url: str, price: Sequence[float] | None) -> float | None:
    """By the user's price, or the provider's own word, or its list price. None if there is none."""
    cached = min(usage.cached, usage.tokens_in)
    if price:
        asked, answered, reread = (*price, price[0])[:3]
        fresh = usage.tokens_in - cached + WRITING_SURCHARGE * usage.written
        return (fresh * asked + usage.tokens_out * answered + cached * reread) / MILLION
    if usage.cost is not None:
        return usage.cost
    prices = extra("genai_prices", "agents")
    counts = prices.Usage(
        input_tokens=usage.tokens_in,
        output_tokens=usage.tokens_out,
        cache_read_tokens=cached,
        cache_write_tokens=usage.written,
    )
    try:
        return float(
            prices.calc_price(
                counts, model.removeprefix("models/"), provider_api_url=url
            ).total_price
        )
    except (LookupError, ValueError):  # a model or a server that it does not know
        return None
