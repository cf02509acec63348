"""A call as a person types it: `sell 1.5`, `sell price=$1.50`, `sell(price=1.5)` or `sell {"price": 1.5}`.

In a shell it is `sell --price 1.5`.
"""

import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from market_core import Argument, Call, Choice, Fields, Flag, Items, Json, Refusal, Tool, Words
from market_core.errors import brief, unknown

LONGEST_LINE = 100_000
CLOSING_QUOTES = {'"': '"', "'": "'", "“": "”"}
NAME = re.compile(r"(\w+)\s*=\s*")
BARE_VALUE = re.compile(r"[^\s,]*(,[0-9][^\s,]*)*")
"""It keeps 1,000 and 1,50 whole, to be refused: read as two values, they could make a wrong trade."""


def parse_call(line: str, tools: Sequence[Tool]) -> Call:
    """A call whose arguments pass their tool's checks, or a `Refusal` that says what to type."""
    if len(line) > LONGEST_LINE:
        raise Refusal(f"That is more than {LONGEST_LINE:,} characters.")
    name, *rest = re.split(r"(?=[\s({])", line.strip(), maxsplit=1)
    tool = find_tool(name, tools)
    try:
        call = Call(tool.name, _arguments("".join(rest).strip(), tool)).plain()
        tool.fields.check(call.arguments)
    except Refusal as refusal:
        raise Refusal(f"{refusal}\nUsage: {tool!r}") from None
    return call


def parse_flags(words: Sequence[str], tools: Sequence[Tool]) -> Call:
    """The same from a shell's words."""
    tool = find_tool(words[0], tools)
    try:
        call = Call(tool.name, _flags(list(words[1:]), tool)).plain()
        tool.fields.check(call.arguments)
    except Refusal as refusal:
        raise Refusal("\n".join([str(refusal), *argument_lines(tool, "--")])) from None
    return call


def argument_lines(tool: Tool, dashes: str = "") -> list[str]:
    """What each of a tool's arguments takes, with the fields of a list's entries under it."""
    return _lines(tool.schema(), "  ", dashes)


def _lines(fields: Json, indent: str, dashes: str = "") -> list[str]:
    lines = []
    for name, schema in fields.get("properties", {}).items():
        if "enum" in schema:
            kind = " | ".join(map(str, schema["enum"]))
        elif "maximum" in schema:
            kind = f"{schema['minimum']:g} to {schema['maximum']:.10g}"
        else:
            kind = "a JSON list" if schema["type"] == "array" else schema["type"]
        if name not in fields["required"]:
            kind += (
                "; optional"
                if schema.get("default", "") == ""
                else f"; default {json.dumps(schema['default'])}"
            )
        lines.append(f"{indent}{dashes}{name} ({kind}): {schema['description']}")
        lines += _lines(schema.get("items", schema), indent + "  ")
    return lines


def find_tool(name: str, tools: Sequence[Tool]) -> Tool:
    """By its name in any letter case, or by a start that no other has."""
    by_name = {tool.name.lower(): tool for tool in tools}
    typed = name.lower().replace("-", "_")
    matches = [typed] if typed in by_name else [each for each in by_name if typed and each.startswith(typed)]
    if len(matches) > 1:
        raise Refusal(f"{brief(name)} could be {' or '.join(matches)}.")
    if not matches:
        raise Refusal(unknown("tool", typed, by_name))
    return by_name[matches[0]]


def _arguments(text: str, tool: Tool) -> Any:
    in_brackets = text.startswith("(") and text.endswith(")")
    text = text[1:-1].strip() if in_brackets else text
    if text.startswith("{"):
        return _whole_json(text)
    unfilled = {argument.name.lower(): argument for argument in tool.fields.arguments}
    values: Json = {}
    while text := text.lstrip(", \t"):
        if not unfilled:
            raise Refusal(f"{brief(text)} is left over.")
        if named := NAME.match(text):
            if named[1].lower() not in unfilled:
                raise Refusal(unknown("argument", named[1], unfilled))
            argument, text = unfilled.pop(named[1].lower()), text[named.end() :]
        else:
            argument = unfilled.pop(next(iter(unfilled)))
        values[argument.name], text = _value(text, argument, unfilled, in_brackets)
    return values


def _flags(words: list[str], tool: Tool) -> Any:
    if len(words) == 1 and words[0].lstrip().startswith("{"):
        return _whole_json(words[0])
    arguments = {argument.name.lower(): argument for argument in tool.fields.arguments}
    values: Json = {}
    while words:
        flag, equals, text = words.pop(0).partition("=")
        if not flag.startswith("--"):
            raise Refusal(
                f"Write --NAME VALUE, with quotes around a value that has spaces, not {brief(flag)}."
            )
        if not (argument := arguments.get(flag[2:].lower().replace("-", "_"))):
            raise Refusal(unknown("argument", flag[2:], arguments))
        if argument.name in values:
            raise Refusal(f"{flag} is given twice.")
        if not equals and words and not words[0].startswith("--"):
            text = words.pop(0)
        elif not equals:
            if not isinstance(argument, Flag):
                raise Refusal(f"{flag} needs a value.")
            text = "true"
        if isinstance(argument, Items | Fields):
            values[argument.name] = _whole_json(text)
        else:
            values[argument.name] = text if isinstance(argument, Words | Choice) else _number_or_flag(text)
    return values


def _value(
    text: str, argument: Argument, later: Mapping[str, Argument], in_brackets: bool
) -> tuple[Any, str]:
    """The value that `text` starts with, and the rest of it."""
    if isinstance(argument, Items | Fields):
        return _json(text)
    if closing := CLOSING_QUOTES.get(text[:1]):
        if not (quoted := re.match(rf".(.*?){closing}(?=[\s,]|$)", text)):
            raise Refusal(f"The quote around {argument.name} is never closed.")
        return quoted[1], text[quoted.end() :]
    if isinstance(argument, Words):
        starts = (name.start() for name in re.finditer(r"\b(\w+)\s*=", text) if name[1].lower() in later)
        end = next(starts, len(text))
        return text[:end].rstrip(", \t"), text[end:]
    bare = BARE_VALUE.match(text)
    word = bare[0] if bare else ""
    word = word.partition(",")[0] if in_brackets else word
    return word if isinstance(argument, Choice) else _number_or_flag(word), text[len(word) :]


def _number_or_flag(word: str) -> Any:
    try:
        return json.loads(word.strip("$¥#").lower())
    except (ValueError, RecursionError):
        return {"yes": True, "no": False}.get(word.lower(), word.strip("$¥#"))


def _json(text: str) -> tuple[Any, str]:
    try:
        value, end = json.JSONDecoder().raw_decode(text)
    except (ValueError, RecursionError):
        example = '["a", "b"] or [{"name": "a", "amount": 2}]'
        raise Refusal(f"{brief(text)} is not JSON. Write a list as {example}.") from None
    return value, text[end:]


def _whole_json(text: str) -> Any:
    value, rest = _json(text.strip())
    if rest:
        raise Refusal(f"{brief(rest.strip())} is left over.")
    return value
