"""What a wire format must do, and OpenAI's two: Chat Completions, and Responses with nothing stored.

The formats are written here, and not by a library such as Pydantic AI. That one drops settings and finish
reasons that we must see, so it needs more glue than it would replace, and takes three times as long.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from market_agents.llm.conversations import (
    Conversation,
    Exchange,
    chat_tools,
    declared,
    in_chat_form,
    message,
)
from market_agents.llm.errors import Fault
from market_agents.llm.options import LLMOptions
from market_agents.llm.providers import Dialect
from market_agents.llm.replies import Usage, text_in, written_call
from market_agents.llm.schemas import strict
from market_core import Json, Tool
from market_core.calls import clean_text


class Api(ABC):
    name: ClassVar[str]
    path: ClassVar[str]

    @abstractmethod
    def settings(self, options: LLMOptions, dialect: Dialect, has_tools: bool) -> Json:
        """The request's fields that come from options. One that is None is not sent."""

    @abstractmethod
    def body(
        self, settings: Json, said: Conversation, tools: Sequence[Tool], schema: Json | None, dialect: Dialect
    ) -> Json:
        """The whole request."""

    @abstractmethod
    def read(self, body: Json) -> Json:
        """A `Reply`'s fields, from a response."""

    def headers(self, body: Json) -> dict[str, str]:
        return {}


class ChatCompletions(Api):
    name = "chat"
    path = "/chat/completions"
    ECHOED = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
    FAILED = ("error", "insufficient_system_resource")

    def settings(self, options: LLMOptions, dialect: Dialect, has_tools: bool) -> Json:
        same_names = {"reasoning_effort", "temperature", "top_p", "max_tokens", "max_completion_tokens"}
        choice = options.tool_choice if has_tools else None
        return options.model_dump(include=same_names) | {"tool_choice": choice}

    def body(
        self, settings: Json, said: Conversation, tools: Sequence[Tool], schema: Json | None, dialect: Dialect
    ) -> Json:
        body = settings | {"messages": in_chat_form(said, with_echo=True)}
        for each in body["messages"]:
            if dialect.wants_reasoning and each["role"] == "assistant":
                each.setdefault("reasoning_content", "")
        if dialect.streams:
            body["stream_options"] = {"include_usage": True}
        if tools:
            body["tools"] = chat_tools(tools)
        if schema and dialect.json_format == "object":
            body["response_format"] = {"type": "json_object"}
        elif schema:
            body["response_format"] = {"type": "json_schema", "json_schema": _format(schema)}
        return body

    def read(self, body: Json) -> Json:
        choice = body["choices"][0]
        if choice.get("error") or choice.get("finish_reason") in self.FAILED:
            raise Fault(f"The reply broke off: {choice.get('error') or choice['finish_reason']}")
        reason = choice.get("finish_reason")
        said = choice.get("message") or {} if reason else choice["message"]  # Gemini's filter leaves none
        calls = said.get("tool_calls") or []
        echo = {"message": {key: said[key] for key in self.ECHOED if said.get(key) is not None}}
        parts = said["content"] if isinstance(said.get("content"), list) else []
        if thoughts := [text_in(part["thinking"]) for part in parts if "thinking" in part]:
            echo["message"]["content"] = parts
        extras = {str(n): call["extra_content"] for n, call in enumerate(calls) if "extra_content" in call}
        return {
            "content": text_in(said.get("content")) or said.get("refusal") or None,
            "reasoning": text_in(
                said.get("reasoning_content") or said.get("reasoning") or "\n".join(thoughts)
            )
            or None,
            "calls": [_call(call.get("function") or {}, call.get("id")) for call in calls],
            "finish_reason": reason or "stop",
            "echo": {key: part for key, part in {**echo, "calls": extras}.items() if part},
            **_spent(body.get("usage"), "prompt_tokens", "completion_tokens"),
        }


class Responses(Api):
    name = "responses"
    path = "/responses"

    def settings(self, options: LLMOptions, dialect: Dialect, has_tools: bool) -> Json:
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
                items += self._items(each)
            else:
                items.append(each)
        body = settings | {"input": items}
        if tools:
            body["tools"] = [{"type": "function", **declared(tool), "strict": False} for tool in tools]
        if schema and dialect.json_format == "object":
            body["text"] = {"format": {"type": "json_object"}}
        elif schema:
            body["text"] = {"format": {"type": "json_schema", **_format(schema)}}
        return body

    def read(self, body: Json) -> Json:
        if body.get("status") not in ("completed", "incomplete", None):
            raise Fault(f"The response's status is {body['status']}.")
        items = list(body["output"])
        reason = (body.get("incomplete_details") or {}).get("reason")
        texts = [text_in(item.get("content")) for item in items if item["type"] == "message"]
        thoughts = [
            text_in(item.get("content") or item.get("summary"))
            for item in items
            if item["type"] == "reasoning"
        ]
        return {
            "content": "\n".join(texts).strip() or None,
            "reasoning": "\n".join(thoughts).strip() or None,
            "calls": [_call(item, item.get("call_id")) for item in items if item["type"] == "function_call"],
            "finish_reason": reason or body.get("status") or "completed",
            "echo": {"output": items},
            **_spent(body.get("usage"), "input_tokens", "output_tokens"),
        }

    def _items(self, exchange: Exchange) -> list[Json]:
        """The reply's own items, with the repaired calls in place of its own, and then their results."""
        calls = [
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
            for call in exchange.calls
        ]
        items = with_calls(exchange.reply.echo.get("output", []), "function_call", calls)
        while items and items[-1]["type"] == "reasoning":
            items.pop()  # servers refuse reasoning that nothing follows
        text = [message("assistant", exchange.text)] if exchange.text else []
        return (items or text + calls) + [
            {"type": "function_call_output", "call_id": call.id, "output": clean_text(result)}
            for call, result in zip(exchange.calls, exchange.results, strict=False)
        ]


def with_calls(parts: Sequence[Json], kind: str, calls: Sequence[Json]) -> list[Json]:
    """A reply's parts with these calls over its own, less any that was cut off. Empty if it has too few."""
    if sum(part["type"] == kind for part in parts) < len(calls):
        return []
    left = list(calls)
    return [
        part | left.pop(0) if part["type"] == kind else part for part in parts if left or part["type"] != kind
    ]


def _format(schema: Json) -> Json:
    return {"name": "answer", "schema": strict(schema), "strict": True}


def _call(function: Json, call_id: Any) -> Json:
    return written_call(function.get("name"), function.get("arguments"), call_id)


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
