"""The one place that decides how a reply ends: it is played, it is the model's mistake, or the run stops."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from market_agents.llm.options import LLMOptions
from market_agents.llm.replies import CALL_MARKS, Reply, ToolCall, written_call
from market_agents.llm.schemas import objects_in
from market_core import Json, Tool
from market_core.calls import clean_text

ENDED = re.compile(r"stop(_sequence)?|end(_turn)?|eos(_token)?|completed", re.IGNORECASE)
CALLED = re.compile(r"tool_(calls|use)|function_call", re.IGNORECASE)
CUT_OFF = re.compile(r"(model_)?length|max_(output_)?tokens|model_context_window_exceeded", re.IGNORECASE)
FILTERED = re.compile(r"content_filter.*|sensitive|refusal|safety", re.IGNORECASE)
NEAR = 0.9
"""A reply that ends at less than this share of the user's limit has met another."""


def classify(reply: Reply, options: LLMOptions, tools: Sequence[Tool]) -> None:
    """Fill in what is played, and the `repairs`, `mistake` or `unusable`. With no `tools`, text is wanted."""
    reply.cut_off = bool(CUT_OFF.fullmatch(reply.finish_reason))
    if FILTERED.fullmatch(reply.finish_reason):
        reply.filtered = "reply"
    if reply.filtered or reply.overflow:
        return
    by_name = {tool.name: tool for tool in tools}
    if tools and options.tool_mode == "json" and not reply.calls:
        _read_json_answer(reply)
    calls, begun = (reply.calls, 0) if reply.calls or not tools else _calls_in_text(reply, by_name)
    reply.unusable = _servers_doing(reply, options, calls, begun, bool(tools))
    if reply.unusable:
        return
    if not reply.calls:
        reply.repairs = [f"{call.name} was read from the reply's text." for call in calls]
    if reply.cut_off and calls and not _is_whole(calls[-1]):
        calls = calls[:-1]
    calls = [by_schema(call, by_name.get(call.name), reply.repairs) for call in calls]
    reply.read_as = None if calls == reply.calls else calls
    if tools:
        reply.mistake = _mistake(reply, by_name)


def _servers_doing(
    reply: Reply, options: LLMOptions, calls: Sequence[ToolCall], begun: int, wants_call: bool
) -> str | None:
    reason = reply.finish_reason
    if reply.cut_off:
        if (limit := options.longest_reply) and (not reply.usage or reply.usage.output >= NEAR * limit):
            return None
        return (
            f"the reply was cut off at a limit that you did not set ({reason}). Lower compact_after, give "
            "the server a longer context, or start afresh with a max_tokens of your own"
        )
    if not (ENDED.fullmatch(reason) or (calls and (CALLED.fullmatch(reason) or _is_whole(calls[-1])))):
        return f"the reply ended as {reason!r}, with no whole call"
    if not wants_call or options.tool_mode == "json":
        return None
    if len(calls) < begun:
        return (
            "the server left a call in the reply's text, and it can't be read. Mend its parser of tool "
            "calls, or start afresh with tool_mode=json"
        )
    if options.tool_choice == "required" and not calls:
        return "the server ignored tool_choice=required. Start afresh with tool_mode=json"
    return None


def _mistake(reply: Reply, tools: dict[str, Tool]) -> str | None:
    if reply.cut_off:
        return "It ran into the limit that was set on its length."
    if not reply.playable:
        return "It made no call."
    if any(call.name not in tools or not isinstance(call.call().arguments, dict) for call in reply.playable):
        return "It made a call with an unknown name, or with arguments that are no JSON object."
    return None


def _is_whole(call: ToolCall) -> bool:
    return bool(call.arguments) and isinstance(call.parsed(), dict)


def _read_json_answer(reply: Reply) -> None:
    """The last object that has the form asked for, or is one call of it."""
    for answer in reversed([*objects_in(reply.answer)]):
        if isinstance(listed := answer.get("calls", [answer] if "tool" in answer else None), list):
            calls = [each for each in listed if isinstance(each, dict)]
            reply.calls = [_call(each.get("tool"), each.get("arguments")) for each in calls]
            reply.reasoning = reply.reasoning or clean_text(str(answer.get("reasoning") or "")) or None
            return


def _calls_in_text(reply: Reply, tools: dict[str, Tool]) -> tuple[list[ToolCall], int]:
    """Those that a server's parser missed and that can be read, and how many the model began."""
    text = reply.answer
    if not (text.strip() or reply.cut_off) and (mark := CALL_MARKS.search(reply.reasoning or "")):
        text = mark.string[mark.start() :]  # the server took the call for more reasoning
    marks = len(CALL_MARKS.findall(text))
    named = re.findall(r'\{\s*"name"\s*:\s*"(\w+)"|\A\s*\[(\w+)\(', text)
    found = [
        each["function"] if isinstance(each.get("function"), dict) else each for each in objects_in(text)
    ]
    calls = [
        _call(each["name"], each.get("arguments", each.get("parameters")))
        for each in found
        if isinstance(each.get("name"), str) and (marks or each["name"] in tools)
    ]
    return calls, max(marks, sum("".join(name) in tools for name in named))


def _call(name: Any, arguments: Any) -> ToolCall:
    return Reply.cleaned({"calls": [written_call(name, arguments)]}).calls[0]


def by_schema(call: ToolCall, tool: Tool | None, repairs: list[str]) -> ToolCall:
    """A server that parses calls out of tags does not know the types, and gives every value as text."""
    if not tool or not isinstance(written := call.parsed(), dict):
        return call
    schema = tool.schema()
    read = {name: _value(value, name, schema) for name, value in written.items()}
    changed = [name for name in written if read[name] is not written[name]]
    repairs += [f"{name} of {call.name} was read by its schema." for name in changed]
    kept = {name: value for name, value in read.items() if value is not None}
    return _call(call.name, kept).model_copy(update={"id": call.id}) if changed else call


def _value(value: Any, name: str, schema: Json) -> Any:
    wanted = schema["properties"].get(name)
    if not wanted or not isinstance(value, str):
        return value
    word = value.strip().casefold()
    is_text = wanted.get("type") == "string" and word in map(str.casefold, wanted.get("enum", [word]))
    if word in ("none", "null", "") and not is_text and name not in schema["required"]:
        return None
    if kind := {"array": list, "object": dict}.get(wanted.get("type")):
        with suppress(ValueError, RecursionError):
            return parsed if isinstance(parsed := json.loads(value), kind) else value
    return value
