"""Where a model is reached, and how its provider wants a request written."""

import os
import re
from dataclasses import dataclass, replace
from importlib.util import find_spec
from typing import Literal, Self
from urllib.parse import urlsplit

from market_agents.llm.options import USUAL_KEY_VARIABLE, ApiName, LLMOptions, is_web_address
from market_core import UserError

OPENAI_URL = "https://api.openai.com/v1"
ANTHROPIC_URL = "https://api.anthropic.com"
ANTHROPIC_KEY_VARIABLE = "ANTHROPIC_API_KEY"

RESPONSES_HOST = re.compile(r"(.+\.)?(api\.openai|(openai|cognitiveservices)\.azure)\.com")
MISTRAL_MODEL = re.compile(r"(mi[sx]|magis|minis|devs|codes|pix)tral", re.IGNORECASE)


@dataclass(frozen=True)
class Endpoint:
    url: str
    api: ApiName
    key_variable: str

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc.rpartition("@")[2]

    @property
    def needs_key(self) -> bool:
        is_usual = self.key_variable in (USUAL_KEY_VARIABLE, ANTHROPIC_KEY_VARIABLE)
        return self.url in (OPENAI_URL, ANTHROPIC_URL) or not is_usual


def endpoint_of(model: str, options: LLMOptions) -> Endpoint:
    url = options.address()
    api = options.api or _usual_api(model, _checked(url, "OPENAI_BASE_URL") if url else None)
    if api != "messages":
        return Endpoint(_checked(url or OPENAI_URL, "OPENAI_BASE_URL"), api, options.api_key_env)
    variable = options.api_key_env
    # Whoever gave Anthropic's address as an OpenAI-compatible one may keep its key in the usual variable.
    is_compatible = url and not options.api and not os.environ.get(ANTHROPIC_KEY_VARIABLE)
    if "api_key_env" not in options.model_fields_set and not is_compatible:
        variable = ANTHROPIC_KEY_VARIABLE
    url = options.base_url if options.api else url
    url = url or os.environ.get("ANTHROPIC_BASE_URL", "").strip() or ANTHROPIC_URL
    return Endpoint(_checked(url, "ANTHROPIC_BASE_URL").rstrip("/").removesuffix("/v1"), api, variable)


def is_cached(model: str, options: LLMOptions) -> bool:
    """Whether a conversation should be, as far as the names tell."""
    return "claude" not in model.lower() or Dialect.of(model, endpoint_of(model, options)).asks_for_cache


def _usual_api(model: str, url: str | None) -> ApiName:
    if url is None:
        return "messages" if model.startswith("claude-") else "responses"
    host = urlsplit(url).hostname or ""
    if host == urlsplit(ANTHROPIC_URL).hostname and find_spec("anthropic"):
        return "messages"
    return "responses" if RESPONSES_HOST.fullmatch(host) else "chat"


def _checked(url: str, variable: str) -> str:
    if not is_web_address(url):
        raise UserError(f"{variable} must look like http://localhost:8000/v1.")
    return url


@dataclass(frozen=True)
class Dialect:
    """The form of a request. It changes neither what the model is told nor any of the user's settings."""

    api: ApiName
    asks_for_cache: bool = False
    """Claude caches a prompt only on request."""
    user_after_tool: bool = True
    """Mistral's templates refuse a user's message straight after a tool's."""
    json_format: Literal["schema", "unbounded_schema", "object"] = "schema"
    """Claude takes no bounds in a schema, and DeepSeek no schema."""

    @classmethod
    def of(cls, model: str, endpoint: Endpoint) -> Self:
        """As far as the names tell."""
        is_claude = endpoint.api == "messages" or "claude" in model.lower()
        through_gateway = is_claude and "anthropic/" in model
        takes_no_schema = endpoint.api == "chat" and model.startswith("deepseek-") and ":" not in model
        return cls(
            endpoint.api,
            asks_for_cache=endpoint.api == "messages" or through_gateway,
            user_after_tool=not MISTRAL_MODEL.search(model),
            json_format="unbounded_schema" if is_claude else "object" if takes_no_schema else "schema",
        )

    def after_refusal(self, reason: str, options: LLMOptions) -> Self:
        """The dialect that a server asks for, or the same one. Each change is one way, so retries end."""

        def says(pattern: str) -> bool:
            return bool(re.search(pattern, reason, re.IGNORECASE))

        if says("/responses|responses api") and self.api == "chat" and options.api is None:
            return replace(self, api="responses")
        if says("role 'user' after role 'tool'|roles must alternate"):
            return replace(self, user_after_tool=False)
        if says("cache_control"):
            return replace(self, asks_for_cache=False)
        if says("minimum|maximum|m(in|ax)Items") and says("schema") and self.json_format == "schema":
            return replace(self, json_format="unbounded_schema")
        if says("(response_format|json_schema).*(unavailable|not supported)|schema is too complex"):
            return replace(self, json_format="object")
        return self
