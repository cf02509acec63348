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
MISTRAL_IDS = "[A-Za-z0-9]{9}"
MISTRALS_COMPLAINT = "role 'user' after role 'tool'|roles must alternate|call ids? .*(length (of )?9|9 char)"
NO_ENDING = "The stream gave no reason for its end."
WRONG_FORM = re.compile(f"{MISTRALS_COMPLAINT}|{NO_ENDING}", re.IGNORECASE)
"""No retry cures these, though they may come with any status."""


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
    return "claude" not in model.lower() or Dialect.of(model, options).asks_for_cache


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
    signs_thinking: bool = False
    """Claude's is signed with all that came before it, so it is refused once a summary has changed that."""
    user_after_tool: bool = True
    """Mistral refuses a user's message straight after a tool's, and it teaches Claude to say nothing."""
    ids: str = ".+"
    """The pattern of a call's id."""
    wants_reasoning: bool = False
    """DeepSeek refuses a call in the history that has no `reasoning_content`, even an empty one."""
    json_format: Literal["schema", "object", "prompt"] = "schema"
    """DeepSeek takes no schema, and Claude only a simple one. The prompt holds it in any case."""
    longest_reply: int | None = None
    """The model's own maximum, where the API must be told one."""
    streams: bool = True
    """Some servers refuse to, or give no usage in a stream."""

    @classmethod
    def of(cls, model: str, options: LLMOptions) -> Self:
        """As far as the names tell."""
        api, is_claude = endpoint_of(model, options).api, "claude" in model.lower()
        if api == "messages" or is_claude:
            return cls(
                api,
                asks_for_cache=api == "messages" or "anthropic/" in model,
                signs_thinking=True,
                user_after_tool=bool(options.thinking_budget),  # it then thinks only after a user's text
                ids="[A-Za-z0-9_-]+",
                json_format="schema" if api == "messages" else "prompt",
                longest_reply=128_000 if is_claude and api == "messages" else None,
            )
        if MISTRAL_MODEL.search(model):
            return cls(api, user_after_tool=False, ids=MISTRAL_IDS)
        if api == "chat" and model.startswith("deepseek-") and ":" not in model:
            return cls(api, wants_reasoning=True, json_format="object")
        return cls(api)

    def after_refusal(self, reason: str, options: LLMOptions) -> Self:
        """The dialect that a server asks for, or the same one. Each change is one way, so retries end."""

        def says(pattern: str) -> bool:
            return bool(re.search(pattern, reason, re.IGNORECASE))

        if says("/responses|responses api") and self.api == "chat" and options.api is None:
            return replace(self, api="responses")
        if says(MISTRALS_COMPLAINT):
            return replace(self, user_after_tool=False, ids=MISTRAL_IDS)
        if says("cache_control"):
            return replace(self, asks_for_cache=False)
        if says("signature.*thinking|thinking block.*different conversation"):
            return replace(self, signs_thinking=True)
        if says("reasoning_content.*passed back|missing.*reasoning_content"):
            return replace(self, wants_reasoning=True)
        if (most := re.search(r"max_tokens: \d+ > (\d+)", reason)) and self.longest_reply:
            return replace(self, longest_reply=min(int(most[1]), self.longest_reply))
        if self.json_format == "schema" and says("(_format|json_schema).*(unavailable|not supported)"):
            return replace(self, json_format="object")
        if says("schema|response_format|union type"):
            return replace(self, json_format="prompt")
        if says(r"\bstream"):
            return replace(self, streams=False)
        return self
