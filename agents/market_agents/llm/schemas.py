"""Asking for JSON, and finding it in a reply."""

import json
from collections.abc import Callable
from typing import Any

from market_core import Json

UNSUPPORTED_KEYWORDS = frozenset({"default", "maxLength", "minLength"})
"""Some servers refuse a strict schema that has these."""
BOUNDS = frozenset({"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "maxItems"})


def strict(schema: Json, null_omits: bool = False) -> Json:
    """The form that constrained decoding wants, in which every property is required.

    If the reader takes null for "left out", as markets do, an optional property may be null.
    """
    if "$ref" in schema and "$defs" not in schema:
        return {"$ref": schema["$ref"]}
    supported = {key: value for key, value in schema.items() if key not in UNSUPPORTED_KEYWORDS}
    result = _with_parts(supported, lambda part: strict(part, null_omits))
    if "properties" in schema:
        for name in schema["properties"]:
            if null_omits and name not in schema.get("required", ()):
                result["properties"][name] = {"anyOf": [result["properties"][name], {"type": "null"}]}
        result |= {"required": list(schema["properties"]), "additionalProperties": False}
    return result


def without_bounds(schema: Json) -> Json:
    """Claude's strict schemas hold no range and no length, apart from "not empty". The prompt still does."""
    result = {key: value for key, value in schema.items() if key not in BOUNDS}
    if "minItems" in schema:
        result["minItems"] = min(schema["minItems"], 1)
    return _with_parts(result, without_bounds)


def _with_parts(schema: Json, change: Callable[[Json], Json]) -> Json:
    result = dict(schema)
    if "items" in schema:
        result["items"] = change(schema["items"])
    if "anyOf" in schema:
        result["anyOf"] = [change(option) for option in schema["anyOf"]]
    for group in ("$defs", "properties"):
        if group in schema:
            result[group] = {name: change(part) for name, part in schema[group].items()}
    return result


def object_in(text: str | None) -> Json:
    """The JSON object in a reply. A server that ignores the schema leaves thoughts and fences around it."""
    answer = (text or "").rpartition("</think>")[2]
    if "{" not in answer:
        raise ValueError("It holds no JSON object.")
    try:
        found: Json = json.JSONDecoder().raw_decode(answer, answer.index("{"))[0]
    except (ValueError, RecursionError) as error:
        raise ValueError(f"It is not valid JSON: {error}.") from None
    return found


def compact_json(value: Any) -> str:
    """JSON for a model to read, in few tokens."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
