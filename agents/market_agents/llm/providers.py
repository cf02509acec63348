"""Where a model is reached, which key goes there, and how its provider wants a request written."""

import os
import re
from dataclasses import dataclass, replace
from typing import Literal, Self
from urllib.parse import urlsplit

from market_agents.llm.options import ApiName, LLMOptions, is_web_address
from market_core import UserError

RESPONSES_HOST = re.compile(r"(.+\.)?(api\.openai|(openai|cognitiveservices)\.azure)\.com")
MISTRAL_MODEL = re.compile(r"(mi[sx]|magis|minis|devs|codes|pix)tral", re.IGNORECASE)


@dataclass(frozen=True)
class Maker:
    """A provider whose SDK takes an address, a key and further headers from the environment."""

    url: str
    url_variable: str
    key_variable: str

    def users_url(self) -> str | None:
        url = os.environ.get(self.url_variable, "").strip()
        if url and not is_web_address(url):
            raise UserError(f"{self.url_variable} must look like http://localhost:8000/v1.")
        return url or None

    def runs(self, url: str) -> bool:
        """Its own servers include regional ones, such as eu.api.openai.com."""
        parts = urlsplit(url)
        return parts.scheme == "https" and f".{parts.hostname}".endswith(f".{urlsplit(self.url).hostname}")

    def is_at(self, url: str) -> bool:
        """Whether its variables are meant for this address. On a gateway, another path is another's."""
        users = os.environ.get(self.url_variable, "").strip()
        return self.runs(url) or (is_web_address(users) and _root(_bare(users)) == _root(_bare(url)))


OPENAI = Maker("https://api.openai.com/v1", "OPENAI_BASE_URL", "OPENAI_API_KEY")
ANTHROPIC = Maker("https://api.anthropic.com", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY")


@dataclass(frozen=True)
class Endpoint:
    url: str
    api: ApiName
    key_variable: str | None
    """The variable whose key is sent there, if any is."""
    needs_key: bool
    gets_sdk_headers: bool
    """Whether it gets what else the SDK finds in the environment: an organisation, a project, headers."""

    @property
    def host(self) -> str:
        return urlsplit(_bare(self.url)).netloc


def endpoint_of(model: str, options: LLMOptions) -> Endpoint:
    """The one place that decides where a request goes, and what of the environment goes with it."""
    url = options.base_url or (None if options.api == "messages" else OPENAI.users_url())
    api = options.api or _usual_api(model, url)
    maker, other = (ANTHROPIC, OPENAI) if api == "messages" else (OPENAI, ANTHROPIC)
    url = url or maker.users_url() or maker.url
    # Each maker's server may be asked in the other's format.
    meant = [each.key_variable for each in (maker, other) if each.is_at(url)]
    usual = min(meant, key=lambda variable: not os.environ.get(variable), default=None)
    return Endpoint(
        _root(url) if api == "messages" else url,
        api,
        key_variable=options.api_key_env or usual,
        needs_key=bool(options.api_key_env) or maker.runs(url) or other.runs(url),
        gets_sdk_headers=maker.is_at(url),
    )


def address_of(model: str, options: LLMOptions) -> str:
    """The base URL in force, as a record may hold it: with no user, password or query."""
    return _bare(endpoint_of(model, options).url)


def is_cached(model: str, options: LLMOptions) -> bool:
    """Whether a conversation should be, as far as the names tell."""
    return "claude" not in model.lower() or Dialect.of(model, endpoint_of(model, options)).asks_for_cache


def _usual_api(model: str, url: str | None) -> ApiName:
    if url is None:
        return "messages" if model.startswith("claude-") else "responses"
    host = urlsplit(url).hostname or ""
    if host == urlsplit(ANTHROPIC.url).hostname:
        return "messages"
    return "responses" if RESPONSES_HOST.fullmatch(host) else "chat"


def _bare(url: str) -> str:
    parts = urlsplit(url)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2].lower()}{parts.path.rstrip('/')}"


def _root(url: str) -> str:
    return url.rstrip("/").removesuffix("/v1")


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
