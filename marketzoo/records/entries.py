"""The shape of each type of journal entry, so that damage is named where it is and crashes nothing later."""

from collections.abc import Container
from types import NoneType
from typing import Any

from market_core import Json

EACH = "*"
"""In a shape, the key that stands for every key. A key that ends in ? may be left out."""

_FIGURE = (int, float, NoneType)
_WHEN = {"round": int, "day": int}
_STATE = {**_WHEN, "scores": {EACH: dict}, "costs": {EACH: _FIGURE}, "digest": str}

SHAPES: dict[str, Json] = {
    "start": {**_WHEN, "opening": dict},
    "note": {**_WHEN, "agent": str, "kind": str, "data": {"cost?": _FIGURE, "usage?": (dict, NoneType)}},
    "round": {
        **_WHEN,
        "calls": [{"agent": str, "tool": object, "arguments": object, "result": {"ok": bool}}],
    },
    "day": {**_STATE, "daily": dict},
    "end": {**_STATE, "usage": {EACH: dict}},
    "change": {**_WHEN, "agent": str, "since": int, "release": str},
    "stop": {**_WHEN, "status": str, "message": str},
}


def is_sound(entry: Any, seats: Container[str] | None = None) -> bool:
    """Fields and types of entry that this release does not know are allowed."""
    if not _fits(entry, {"type": str}):
        return False
    if entry["type"] not in SHAPES:
        return True
    if not _fits(entry, SHAPES[entry["type"]]):
        return False
    if entry["type"] == "round":
        return all(
            (seats is None or made["agent"] in seats) and (made["result"]["ok"] or "error" in made["result"])
            for made in entry["calls"]
        )
    return seats is None or entry["type"] not in ("note", "change") or entry["agent"] in seats


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if not isinstance(shape, dict):
        return isinstance(value, shape)
    if not isinstance(value, dict):
        return False
    for key, part in shape.items():
        if key == EACH:
            return all(isinstance(item, part) for item in value.values())
        name = key.removesuffix("?")
        if not (_fits(value[name], part) if name in value else name != key):
            return False
    return True
