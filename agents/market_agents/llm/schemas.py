"""Asking for JSON, and finding it in a reply."""

import json
from typing import Any

from market_core import Json

UNSUPPORTED_KEYWORDS = frozenset({"default", "maxLength", "minLength"})
"""Some servers refuse a strict schema that has these."""


def strict(schema: Json, null_omits: bool = False) -> Json:
    """The form that constrained decoding wants, in which every property is required.

    If the reader takes null for "left out", as markets do, an optional property may be null.
    """
    if "$ref" in schema and "$defs" not in schema:
        return {"$ref": schema["$ref"]}
    result = {key: value for key, value in schema.items() if key not in UNSUPPORTED_KEYWORDS}
    if "items" in schema:
        result["items"] = strict(schema["items"], null_omits)
    if "anyOf" in schema:
        result["anyOf"] = [strict(option, null_omits) for option in schema["anyOf"]]
    for group in ("$defs", "properties"):
        if group in schema:
            result[group] = {name: strict(part, null_omits) for name, part in schema[group].items()}
    if "properties" in schema:
        for name in schema["properties"]:
            if null_omits and name not in schema.get("required", ()):
                result["properties"][name] = {"anyOf": [result["properties"][name], {"type": "null"}]}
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
