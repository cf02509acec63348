"""What a player sends to a market, and what comes back."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from market_core.errors import brief

Json = dict[str, Any]
Result = dict[str, Any]
"""`{"ok": True, ...}` or `{"ok": False, "error": "..."}`, in plain JSON."""

DEEPEST_ARGUMENT = 8


@dataclass(frozen=True, slots=True)
class Call:
    """A tool's name and its arguments. Any values are allowed here: the market judges them."""

    tool: str
    arguments: Mapping[str, Any] = field(default_factory=dict)

    def plain(self) -> "Call":
        """The same call in strict JSON. Play this one, and a record of it replays exactly."""
        return Call(_plain(self.tool, 0), _plain(self.arguments, 0))


def refused(error: str) -> Result:
    return {"ok": False, "error": error}


def clean_text(text: str) -> str:
    """Replace lone surrogates, which no file or model server accepts."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def _plain(value: Any, depth: int) -> Any:
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, str):
        return clean_text(value)
    if value is None or (isinstance(value, int) and value.bit_length() < 64):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return value
    if depth < DEEPEST_ARGUMENT and isinstance(value, Mapping):
        return {str(_plain(key, depth + 1)): _plain(entry, depth + 1) for key, entry in value.items()}
    if depth < DEEPEST_ARGUMENT and isinstance(value, list | tuple):
        return [_plain(entry, depth + 1) for entry in value]
    return clean_text(brief(value))
