"""Asking for JSON, and finding it in a reply."""

import json
from typing import Any

from market_core.calls import Json

UNSUPPORTED_KEYWORDS = frozenset({"default", "maxLength", "minLength"})
"""Some servers refuse a strict schema that has these."""


def strict(schema: Json) -> Json:
    """The form that constrained decoding wants: every property required, an optional one nullable."""
    result = {key: value for key, value in schema.items() if key not in UNSUPPORTED_KEYWORDS}
    if "items" in schema:
        result["items"] = strict(schema["items"])
    if "anyOf" in schema:
        result["anyOf"] = [strict(option) for option in schema["anyOf"]]
    if "$defs" in schema:
        result["$defs"] = {name: strict(part) for name, part in schema["$defs"].items()}
    if "properties" in schema:
        required = schema.get("required", ())
        result["properties"] = {
            name: strict(part) if name in required else {"anyOf": [strict(part), {"type": "null"}]}
            for name, part in schema["properties"].items()
        }
        result |= {"required": list(schema["properties"]), "additionalProperties": False}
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
