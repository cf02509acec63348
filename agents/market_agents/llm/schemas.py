"""Asking for JSON, and finding it in a reply."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, TypeVar

from market_core import Json

T = TypeVar("T")

MOST_BRACES = 5000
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
    for group in schema.keys() & {"$defs", "properties"}:
        result[group] = {name: strict(part, null_omits) for name, part in schema[group].items()}
    if "properties" in schema:
        for name in schema["properties"]:
            if null_omits and name not in schema.get("required", ()):
                result["properties"][name] = {"anyOf": [result["properties"][name], {"type": "null"}]}
        result |= {"required": list(schema["properties"]), "additionalProperties": False}
    return result


def lean(schema: Json, name: str = "") -> Json:
    """A tool's schema without what goes without saying, since a model reads it in every request."""
    plain = {"additionalProperties": False, "required": [], "default": "", "minItems": 0}
    plain["description"] = f"The {name.removesuffix('_id')}."
    result = {key: value for key, value in schema.items() if (key, value) not in plain.items()}
    if "items" in schema:
        result["items"] = lean(schema["items"], "item")
    if "properties" in schema:
        result["properties"] = {key: lean(part, key) for key, part in schema["properties"].items()}
    return result


def objects_in(text: str) -> Iterator[Json]:
    """The JSON objects in a text. A server that ignores a schema leaves words and fences around them."""
    end = 0
    for start in islice(re.finditer(r'\{\s*["}]', text), MOST_BRACES):
        if start.start() >= end:
            try:
                found, end = json.JSONDecoder().raw_decode(text, start.start())
            except (ValueError, RecursionError) as error:
                end = getattr(error, "pos", len(text))  # a part of a broken object is no answer
            else:
                yield found


def answer_in(text: str, check: Callable[[Json], T]) -> T:
    """What `check` makes of the last object that passes it."""
    errors = []
    for found in reversed([*objects_in(text)]):
        try:
            return check(found)
        except ValueError as error:
            errors.append(error)
    unread = "It is not valid JSON." if "{" in text else "It holds no JSON object."
    raise errors[0] if errors else ValueError(unread)


def compact_json(value: Any) -> str:
    """JSON for a model to read, in few tokens."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
