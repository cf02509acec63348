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

    return {name: scrub(value) for name, value in options.items() if not _SECRET_NAME.search(name)}


def scrubbed(text: str, *variables: str | None) -> str:
    """Take the user, password and query out of URLs, and blank the environment's keys."""
    for name, value in os.environ.items():
        if name in variables or _SECRET_NAME.search(name):
            text = blanked(text, value)
    return _URL.sub(lambda match: _bare(match[0]), text)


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
