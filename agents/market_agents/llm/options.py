"""Everything that can be set on a model's seat."""

import json
import re
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from market_core.config import Settings

ApiName = Literal["chat", "responses", "messages"]

OWN_FIELDS = frozenset({"model", "messages", "input", "tools", "response_format", "stream"})
"""Parts of a request that `extra_body` may not hold."""
SECRET_FIELD = re.compile(
    r'(api.?key|"key|secret|password|authorization|(access|auth|api).token)":', re.IGNORECASE
)


class LLMOptions(Settings):
    base_url: str | None = None
    """The server's address, such as `http://localhost:8000/v1`. Else `OPENAI_BASE_URL`, else the maker."""
    api_key_env: str | None = None
    """The variable that holds the key for this address. OpenAI's and Anthropic's own need not be named."""
    api: ApiName | None = None
    """`chat`, `responses` or Anthropic's `messages`. The default goes by the address and the model's name."""
    instructions: str = Field("", max_length=100_000)
    """Text to add to the market's briefing."""
    tool_mode: Literal["native", "json"] = "native"
    """`json` asks for the calls as schema-constrained JSON, for a server with no tool calls."""
    tool_choice: Literal["auto", "required"] = "auto"
    """`required` forces a tool call, where the server allows it."""
    reasoning_effort: str | None = Field(None, pattern=r"^[a-z]{1,20}$")
    """Such as `low`, `medium` or `high`."""
    thinking_budget: int | None = Field(None, ge=1024)
    """Tokens of thinking in a reply, for a Claude model that is too old to take `reasoning_effort`."""
    reasoning_summary: Literal["auto", "concise", "detailed"] | None = None
    """`auto`, `concise` or `detailed` asks the Responses API for reasoning that can be read and recorded."""
    temperature: float | None = Field(None, ge=0, le=2)
    """Left to the server unless given."""
    top_p: float | None = Field(None, gt=0, le=1)
    """Left to the server unless given."""
    max_completion_tokens: int | None = Field(None, ge=1)
    """The longest reply, reasoning included."""
    max_tokens: int | None = Field(None, ge=1)
    """The same under its older name, which some local servers need and reasoning models refuse."""
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    """Fields to add to every request, or to replace in it, such as `{"top_k": 20}`. They are recorded."""
    price_input: float | None = Field(None, ge=0)
    """Dollars per million input tokens, in place of the list price."""
    price_cached: float | None = Field(None, ge=0)
    """Dollars per million cached input tokens. Without it they cost `price_input`."""
    price_cache_write: float | None = Field(None, ge=0)
    """Dollars per million tokens written to the cache. Else 1.25 × `price_input`, or 2 × for an hour."""
    price_output: float | None = Field(None, ge=0)
    """Dollars per million output tokens, reasoning included."""
    compact_after: int = Field(160_000, ge=500)
    """Past this many tokens, the middle of the conversation is summarised."""
    keep_steps: int = Field(20, ge=0, le=1000)
    """How many of the latest replies, with their results, a summary leaves as they are."""
    re_asks: int = Field(2, ge=0, le=10)
    """How often a reply with no call is asked for again, before the seat idles."""
    prompt_counts: Literal["whole", "partial"] = "whole"
    """`partial` if the server's count of prompt tokens leaves some out, so that it is no sign of a cut."""
    retries: int = Field(6, ge=0, le=1000)
    """How often a request is tried again after a provider's fault."""
    backoff: float = Field(1.0, ge=0, le=60)
    """Seconds before the first retry. The wait doubles each time, up to a minute."""
    timeout: float = Field(600.0, gt=0, le=86_400)
    """Seconds to wait for a reply."""

    @field_validator("base_url")
    @classmethod
    def _plain_address(cls, url: str | None) -> str | None:
        if url is not None and (not is_web_address(url) or re.search("[@?]", url)):
            raise ValueError("write it as http://localhost:8000/v1, with no key, password or query in it.")
        return url

    @field_validator("api_key_env")
    @classmethod
    def _name_and_not_key(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch("[A-Z_][A-Z0-9_]{0,63}|[a-z_][a-z0-9_]{0,23}", name):
            raise ValueError("give a variable's name, such as PROVIDER_KEY, and never the key itself.")
        return name

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        prices = (self.price_input, self.price_output)
        further = (self.price_cached, self.price_cache_write)
        if None in prices and any(price is not None for price in (*prices, *further)):
            raise ValueError("Give both price_input and price_output, or no price at all.")
        if self.max_tokens and self.max_completion_tokens:
            raise ValueError("Give max_tokens or max_completion_tokens, not both.")
        if taken := sorted(OWN_FIELDS.intersection(self.extra_body)):
            raise ValueError(f"extra_body can't set {taken[0]}.")
        if SECRET_FIELD.search(json.dumps(self.extra_body)):
            raise ValueError("extra_body is recorded, so it can't hold a key. Use api_key_env.")
        return self

    @property
    def longest_reply(self) -> int | None:
        """The user's own limit, under any of its names."""
        given = dict(self) | self.extra_body
        limits = (given.get(f"max_{name}") for name in ("tokens", "completion_tokens", "output_tokens"))
        return next((limit for limit in limits if isinstance(limit, int) and limit > 0), None)

    @property
    def cache_lifetime(self) -> str:
        asked = self.extra_body.get("cache_control")
        return "1h" if isinstance(asked, dict) and asked.get("ttl") == "1h" else "5m"


def is_web_address(url: str) -> bool:
    try:
        parts = urlsplit(url)
        reachable = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
    return reachable and url.isprintable() and " " not in url
