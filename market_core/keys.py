"""Records and messages get shared, so no key may enter one."""

import os
import re
from typing import Any
from urllib.parse import urlsplit, urlunsplit

from market_core.calls import Json

SHORTEST_KEY = 8
"""Shorter ones are placeholders for local servers, such as "none", and would match ordinary words."""

_SECRET_NAME = re.compile(r"(^|[_-])(key|apikey|token|secret|password|authorization|headers)$", re.IGNORECASE)
_KEY_LIKE = re.compile(r"\bsk-\S+|\S*\*{4,}\S*")
_IN_URL = re.compile(
    r"(://[^/\s:@]*:)[^/\s@]+(?=@)|([?&][\w-]*(?:key|token|secret|password)=)[^&\s'\"]+", re.IGNORECASE
)
_URL = re.compile(r"https?://[^\s'\"]+", re.IGNORECASE)


def without_keys(options: Json) -> Json:
    """Leave out options that are named like a secret, and scrub the rest."""
    variable = options.get("api_key_env")

    def scrub(value: Any) -> Any:
        if isinstance(value, dict):
            return without_keys(value)
        if isinstance(value, list):
            return [scrub(entry) for entry in value]
        return scrubbed(value, variable) if isinstance(value, str) else value

    kept = {name: scrub(value) for name, value in options.items() if not _SECRET_NAME.search(name)}
    if isinstance(words := options.get("instructions"), str):  # a fork tells its model these again
        kept["instructions"] = _IN_URL.sub(r"\1\2[key]", _without_environment(words, variable))
    return kept


def scrubbed(text: str, *variables: str | None) -> str:
    """Take the user, password and query out of URLs, and blank the environment's keys."""
    return _URL.sub(lambda match: _bare(match[0]), _without_environment(text, *variables))


def _without_environment(text: str, *variables: str | None) -> str:
    for name, value in os.environ.items():
        if name in variables or _SECRET_NAME.search(name):
            text = blanked(text, value)
    return text


def blanked(text: str, key: str) -> str:
    return text.replace(key, "[key]") if len(key) >= SHORTEST_KEY else text


def blanked_fault(text: str, key: str) -> str:
    """A provider's complaint may quote a key of any length, whole or half masked."""
    text = re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", "[key]", blanked(text, key))
    return _KEY_LIKE.sub("[key]", text)


def _bare(url: str) -> str:
    try:
        parts = urlsplit(url)
    except ValueError:
        return "[URL]"
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], parts.path, "", ""))
