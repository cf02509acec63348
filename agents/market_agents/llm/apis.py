"""What a wire format must do, and OpenAI's two: Chat Completions, and Responses with nothing stored."""

import hashlib
import math
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

from market_agents.llm.errors import Fault
from market_agents.llm.options import LLMOptions
from market_agents.llm.providers import Dialect
from market_agents.llm.replies import Reply, ToolCall, Usage, written_call
from market_agents.llm.schemas import strict, without_bounds
from market_core import Json, Tool
from market_core.calls import clean_text

NO_TEXT = "(no reply)"
"""Stands for an empty reply in the history, since servers refuse an empty message."""
FILTERED = ("content_filter", "sensitive")


class Exchange(NamedTuple):
    """A reply in the history, with the repaired forms of its calls, and their results."""

    reply: Reply
    calls: Sequence[ToolCall] = ()
    results: Sequence[str] = ()


Conversation = Sequence[Json | Exchange]
"""Plain messages and exchanges, which each API writes in its own way."""


def message(role: str, text: str) -> Json:
    return {"role": role, "content": clean_text(text)}


def without_echo(said: Json | Exchange) -> Json | Exchange:
    return (
        said._replace(reply=said.reply.model_copy(update={"echo": {}}))
        if isinstance(said, Exchange)
        else said
    )


def schema_in(dialect: Dialect, schema: Json) -> Json:
    return strict(schema if dialect.json_format == "schema" else without_bounds(schema))


class Api(ABC):
    name: ClassVar[str]
    path: ClassVar[str]

    @abstractmethod
    def settings(self, options: LLMOptions, has_tools: bool) -> Json:
        """The request's fields that come from options. One that is None is not sent."""

    @abstractmethod
    def body(
        self, settings: Json, said: Conversation, tools: Sequence[Tool], schema: Json | None, dialect: Dialect
    ) -> Json:
        """The whole request."""

    @abstractmethod
    def read(self, body: Json) -> Json:
        """A `Reply`'s fields, from a response."""

    def mark(self, said: Conversation, tools: Sequence[Tool]) -> Json:
        """What a reply's `echo` must keep about the request that it answers."""
        return {}


class ChatCompletions(Api):
    name = "chat"
    path = "/chat/completions"
    ECHOED = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
    FAILED = ("error", "insufficient_system_resource")

    def settings(self, options: LLMOptions, has_tools: bool) -> Json:
        same_names = {"reasoning_effort", "temperature", "top_p", "max_tokens", "max_completion_tokens"}
        choice = options.tool_choice if has_tools else None
        return options.model_dump(include=same_names) | {"tool_choice": choice}

    def body(
        self, settings: Json, said: Conversation, tools: Sequence[Tool], schema: Json | None, dialect: Dialect
    ) -> Json:
        messages = in_chat_form(said)
        body = settings | {"messages": messages if dialect.user_after_tool else _as_mistral_wants(messages)}
        if tools:
            body["tools"] = [{"type": "function", "function": declared(tool)} for tool in tools]
        if schema and dialect.json_format == "object":
            body["response_format"] = {"type": "json_object"}
        elif schema:
            body["response_format"] = {"type": "json_schema", "json_schema": _format(schema, dialect)}
        return body

    def read(self, body: Json) -> Json:
        choice = body["choices"][0]
        if choice.get("error") or choice.get("finish_reason") in self.FAILED:
            raise Fault(f"The reply broke off: {choice.get('error') or choice['finish_reason']}")
        said = choice["message"]
        calls = said.get("tool_calls") or []
        echo = {"message": {key: said[key] for key in self.ECHOED if said.get(key) is not None}}
        parts = said["content"] if isinstance(said.get("content"), list) else []
        if thoughts := [_text(part["thinking"]) for part in parts if "thinking" in part]:
            echo["message"]["content"] = parts
        extras = {str(n): call["extra_content"] for n, call in enumerate(calls) if "extra_content" in call}
        return {
            "content": _text(said.get("content")) or said.get("refusal") or None,
            "reasoning": _text(said.get("reasoning_content") or said.get("reasoning") or "\n".join(thoughts))
            or None,
            "calls": [_call(call.get("function") or {}, call.get("id")) for call in calls],
            "cut_off": choice.get("finish_reason") in ("length", "model_length"),
            "filtered": "reply" if choice.get("finish_reason") in FILTERED else None,
            "echo": {key: part for key, part in {**echo, "calls": extras}.items() if part},
            **_spent(body.get("usage"), "prompt_tokens", "completion_tokens"),
        }


class Responses(Api):
    name = "responses"
    path = "/responses"

    def settings(self, options: LLMOptions, has_tools: bool) -> Json:
        reasoning = {"effort": options.reasoning_effort, "summary": options.reasoning_summary}
        return {
            "reasoning": {key: value for key, value in reasoning.items() if value} or None,
            "temperature": options.temperature,
            "top_p": options.top_p,
            "max_output_tokens": options.max_completion_tokens or options.max_tokens,
            "store": False,
            "include": ["reasoning.encrypted_content"],
            "tool_choice": options.tool_choice if has_tools else None,
        }

    def body(
        self, settings: Json, said: Conversation, tools: Sequence[Tool], schema: Json | None, dialect: Dialect
    ) -> Json:
        items: list[Json] = []
        for each in said:
            if isinstance(each, Exchange):
                items += [*self._output(each.reply, each.calls), *map(self._result, each.calls, each.results)]
            else:
                items.append(each)
        body = settings | {"input": items}
        if tools:
            body["tools"] = [{"type": "function", **declared(tool), "strict": False} for tool in tools]
        if schema and dialect.json_format == "object":
            body["text"] = {"format": {"type": "json_object"}}
        elif schema:
            body["text"] = {"format": {"type": "json_schema", **_format(schema, dialect)}}
        return body

    def read(self, body: Json) -> Json:
        if body.get("status") not in ("completed", "incomplete", None):
            raise Fault(f"The response's status is {body['status']}.")
        items = list(body["output"])
        is_filtered = (body.get("incomplete_details") or {}).get("reason") in FILTERED
        texts = [_text(item.get("content")) for item in items if item["type"] == "message"]
        thoughts = [
            _text(item.get("content") or item.get("summary")) for item in items if item["type"] == "reasoning"
        ]
        while items and items[-1]["type"] == "reasoning":
            items.pop()  # servers refuse reasoning that nothing follows
        return {
            "content": "\n".join(texts).strip() or None,
            "reasoning": "\n".join(thoughts).strip() or None,
            "calls": [_call(item, item.get("call_id")) for item in items if item["type"] == "function_call"],
            "cut_off": body.get("status") == "incomplete" and not is_filtered,
            "filtered": "reply" if is_filtered else None,
            "echo": {"output": items},
            **_spent(body.get("usage"), "input_tokens", "output_tokens"),
        }

    def _output(self, reply: Reply, calls: Sequence[ToolCall]) -> list[Json]:
        repaired = [
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
            for call in calls
        ]
        items = reply.echo.get("output", [])
        if items and sum(item["type"] == "function_call" for item in items) == len(calls):
            return [item | repaired.pop(0) if item["type"] == "function_call" else item for item in items]
        text = [message("assistant", reply.content or NO_TEXT)] if reply.content or not calls else []
        return text + repaired

    def _result(self, call: ToolCall, text: str) -> Json:
        return {"type": "function_call_output", "call_id": call.id, "output": clean_text(text)}


def in_chat_form(said: Conversation) -> list[Json]:
    return [one for each in said for one in (_exchanged(*each) if isinstance(each, Exchange) else [each])]


def _exchanged(reply: Reply, calls: Sequence[ToolCall], results: Sequence[str]) -> list[Json]:
    text = reply.content if reply.content and reply.content.strip() else None if calls else NO_TEXT
    said = {"role": "assistant", "content": text, **reply.echo.get("message", {})}
    if calls:
        extras = reply.echo.get("calls", {})
        said["tool_calls"] = [
            {"id": call.id, "type": "function", "function": call.model_dump(exclude={"id"})}
            | ({"extra_content": extras[str(n)]} if str(n) in extras else {})
            for n, call in enumerate(calls)
        ]
    answers = zip(calls, results, strict=False)
    return [said, *({**message("tool", result), "tool_call_id": call.id} for call, result in answers)]


def _as_mistral_wants(messages: Sequence[Json]) -> list[Json]:
    """An observation ends the result before it, and every call's id is nine letters or digits."""

    def short(call_id: str) -> str:
        fits = re.fullmatch("[A-Za-z0-9]{9}", call_id)
        return call_id if fits else hashlib.sha256(call_id.encode()).hexdigest()[:9]

    ordered: list[Json] = []
    for each in messages:
        if each["role"] == "user" and ordered and ordered[-1]["role"] == "tool":
            ordered[-1]["content"] += f"\n\n{each['content']}"
        elif each["role"] == "tool":
            ordered.append(each | {"tool_call_id": short(each["tool_call_id"])})
        elif calls := each.get("tool_calls"):
            ordered.append(each | {"tool_calls": [call | {"id": short(call["id"])} for call in calls]})
        else:
            ordered.append(each)
    return ordered


def declared(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.help, "parameters": tool.schema()}


def _format(schema: Json, dialect: Dialect) -> Json:
    return {"name": "answer", "schema": schema_in(dialect, schema), "strict": True}


def _call(function: Json, call_id: Any) -> Json:
    return written_call(function.get("name"), function.get("arguments"), call_id)


def _text(content: Any) -> str:
    """Servers give text as a string, or as a list of parts."""
    if isinstance(content, list):
        return "\n".join(filter(None, (part.get("text") or part.get("refusal") for part in content)))
    return str(content or "")


def _spent(usage: Any, input_key: str, output_key: str) -> Json:
    """A `Reply`'s tokens and cost. If they are unreadable, that is no reason to throw a paid reply away."""
    try:
        details = usage.get(f"{input_key}_details") or {}
        counted = Usage(
            input=usage[input_key],
            cached=details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens") or 0,
            # Some servers bill for reasoning, yet count it only in the total.
            output=max(usage[output_key], (usage.get("total_tokens") or 0) - usage[input_key]),
            reasoning=(usage.get(f"{output_key}_details") or {}).get("reasoning_tokens") or 0,
        )
        written = int(details.get("cache_write_tokens") or usage.get("cache_creation_input_tokens") or 0)
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError):
        return {"usage": None}
    if not counted.input:  # zeros mean that the server does not count
        return {"usage": None}
    return {"usage": counted.model_dump(), "cache_writes": max(written, 0), "cost": _billed(usage)}


def _billed(usage: Json) -> float | None:
    """What a gateway says it charged. With the user's own key for the maker, the maker charges too."""
    parts = [usage.get("cost")]
    if usage.get("is_byok"):
        parts.append((usage.get("cost_details") or {}).get("upstream_inference_cost"))
    known = [part for part in parts if isinstance(part, int | float) and 0 <= part < math.inf]
    return sum(known) if known == parts else None
