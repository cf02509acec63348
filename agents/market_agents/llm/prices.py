"""What tokens cost: the user's own prices, or else the list prices that `genai-prices` ships with."""

import re
from contextlib import suppress
from typing import Any

from pydantic import BaseModel

from market_agents.llm.options import LLMOptions
from market_agents.llm.providers import OPENAI, endpoint_of
from market_agents.llm.replies import Usage
from market_core import UserError

TOKENS_PER_PRICE = 1_000_000
CACHE_WRITE_FACTORS = {"5m": 1.25, "1h": 2}
"""What Anthropic and OpenAI charge for a token that is written to the cache, over one that is only read."""
NEVER_SELF_HOSTED = re.compile(r"([\w-]+/)?(claude-|gemini-|gpt-\d|grok-[3-9]|o\d(-|$))")


class Prices(BaseModel):
    """Dollars per million tokens."""

    input: float
    cached: float
    cache_write: float
    output: float
    source: str

    @property
    def are_zero(self) -> bool:
        return not (self.input or self.cached or self.cache_write or self.output)

    def cost(self, usage: Usage | None, cache_writes: int = 0) -> float | None:
        """Dollars, or None if the tokens are unknown."""
        if usage is None:
            return 0.0 if self.are_zero else None
        cached = min(usage.cached, usage.input)
        written = min(cache_writes, usage.input - cached)
        plain = usage.input - cached - written
        reading = plain * self.input + cached * self.cached + written * self.cache_write
        return (reading + usage.output * self.output) / TOKENS_PER_PRICE


def prices_of(
    model: str, options: LLMOptions, input_tokens: int = 0, tier: str | None = None
) -> Prices | None:
    """For a request of this size, since some models charge more for a long one. None if they are unknown."""
    if options.price_input is None or options.price_output is None:
        return _list_prices(model, options, input_tokens, tier)
    usual_write = CACHE_WRITE_FACTORS[options.cache_lifetime] * options.price_input
    return Prices(
        input=options.price_input,
        cached=options.price_input if options.price_cached is None else options.price_cached,
        cache_write=usual_write if options.price_cache_write is None else options.price_cache_write,
        output=options.price_output,
        source="options",
    )


def require_prices(model: str, options: LLMOptions, needed_by: str, name: str | None = None) -> None:
    if prices_of(model, options) is None:
        raise UserError(
            f"{needed_by} needs the price of {name or model}, which is not known. Give the options "
            "price_input and price_output, in dollars per million tokens (0 for a model of your own)."
        )


def _list_prices(model: str, options: LLMOptions, input_tokens: int, tier: str | None) -> Prices | None:
    import genai_prices  # it fetches nothing unless its updater is started

    url = endpoint_of(model, options).url
    write = "cache_write_1h" if options.cache_lifetime == "1h" else "cache_write"
    context = {name: str(options.extra_body.get(name, "default")) for name in ("service_tier", "speed")}
    context |= {"service_tier": tier} if tier else {}
    ways: list[dict[str, Any]] = [{"provider_api_url": url}]
    # Any other server may be the user's own, where an open model has no list price.
    if url == OPENAI.url or NEVER_SELF_HOSTED.match(model):
        ways.append({"provider_id": "openrouter"} if "/" in model else {})
    for way in ways:
        with suppress(LookupError):
            found = genai_prices.calc_price(genai_prices.Usage(), model, price_context=context, **way)
            read, cached, written, output = (
                _at_size(getattr(found.model_price, f"{kind}_mtok"), input_tokens)
                for kind in ("input", "cache_read", write, "output")
            )
            listed = f"{found.model.id} at {found.provider.id}"
            if read is not None and output is not None:
                return Prices(
                    input=read,
                    cached=read if cached is None else cached,
                    cache_write=read if written is None else written,
                    output=output,
                    source=f"genai-prices {genai_prices.__version__}: {listed}",
                )
    return None


def _at_size(price: Any, input_tokens: int) -> float | None:
    if hasattr(price, "tiers"):
        price = [price.base, *(tier.price for tier in price.tiers if input_tokens > tier.start)][-1]
    return None if price is None else float(price)
