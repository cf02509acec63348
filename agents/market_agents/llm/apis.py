"""The two wire formats: Chat Completions, and Responses with nothing stored on the server."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from market_agents.llm.errors import Fault
from market_agents.llm.options import LLMOptions
from market_agents.llm.replies import Reply, ToolCall, Usage, written_call
from market_agents.llm.schemas import strict
from market_core import Json, Tool
from market_core.calls import clean_text

NO_TEXT = "(no reply)"
"""Stands for an empty reply in the history, since servers refuse an empty message."""


def message(role: str, text: str) -> Json:
    """A plain message, which is the same in both APIs."""
    return {"role": role, "content": clean_text(text)}


class Api(ABC):
    name: ClassVar[str]
    path: ClassVar[str]

    @abstractmethod
    def settings(self, options: LLMOptions) -> Json:
        """The request's fields that come from options. One that is None is not sent."""

    @abstractmethod
    def contents(self, messages: Sequence[Json], tools: Sequence[Tool], schema: Json | None) -> Json:
        """The rest of the request."""

    @abstractmethod
    def read(self, body: Json) -> Json:
        """A `Reply`'s fields, from a response."""

    @abstractmethod
    def history(self, reply: Reply, calls: Sequence[ToolCall]) -> list[Json]:
        """A reply as later requests carry it, with `calls` as the repaired forms of its own."""

    @abstractmethod
    def result(self, call: ToolCall, text: str) -> Json:
        """The answer to a tool call."""


class ChatCompletions(Api):
    name = "chat"
    path = "/chat/completions"
    ECHOED = ("reasoning_content", "reasoning", "reasoning_details", "extra_content")
    FAILED = ("error", "insufficient_system_resource")

    def settings(self, options: LLMOptions) -> Json:
        same_names = {"reasoning_effort", "temperature", "top_p", "max_tokens", "max_completion_tokens"}
        return options.model_dump(include=same_names)

    def contents(self, messages: Sequence[Json], tools: Sequence[Tool], schema: Json | None) -> Json:
        contents: Json = {"messages": messages}
        if tools:
            contents["tools"] = [{"type": "function", "function": _declared(tool)} for tool in tools]
        if schema:
            contents["response_format"] = {"type": "json_schema", "json_schema": _format(schema)}
        return contents

    def read(self, body: Json) -> Json:
        choice = body["choices"][0]
        if choice.get("error") or choice.get("finish_reason") in self.FAILED:
            raise Fault(f"The reply broke off: {choice.get('error') or choice['finish_reason']}")
        said = choice["message"]
        calls = said.get("tool_calls") or []
        echo = {"message": {key: said[key] for key in self.ECHOED if said.get(key) is not None}}
        extras = {str(n): call["extra_content"] for n, call in enumerate(calls) if "extra_content" in call}
        return {
            "content": _text(said.get("content")) or said.get("refusal") or None,
            "reasoning": _text(said.get("reasoning_content") or said.get("reasoning")) or None,
            "calls": [_call(call.get("function") or {}, call.get("id")) for call in calls],
            "cut_off": choice.get("finish_reason") == "length",
            "echo": {key: part for key, part in {**echo, "calls": extras}.items() if part},
            "usage": _usage(body.get("usage"), "prompt_tokens", "completion_tokens"),
        }

    def history(self, reply: Reply, calls: Sequence[ToolCall]) -> list[Json]:
        text = reply.content if reply.content and reply.content.strip() else None if calls else NO_TEXT
        said = {"role": "assistant", "content": text, **reply.echo.get("message", {})}
        if calls:
            extras = reply.echo.get("calls", {})
            said["tool_calls"] = [
                {"id": call.id, "type": "function", "function": call.model_dump(exclude={"id"})}
                | ({"extra_content": extras[str(n)]} if str(n) in extras else {})
                for n, call in enumerate(calls)
            ]
        return [said]

    def result(self, call: ToolCall, text: str) -> Json:
        return {**message("tool", text), "tool_call_id": call.id}


class Responses(Api):
    name = "responses"
    path = "/responses"

    def settings(self, options: LLMOptions) -> Json:
        reasoning = {"effort": options.reasoning_effort, "summary": options.reasoning_summary}
        return {
            "reasoning": {key: value for key, value in reasoning.items() if value} or None,
            "temperature": options.temperature,
            "top_p": options.top_p,
            "max_output_tokens": options.max_completion_tokens or options.max_tokens,
            "store": False,
            "include": ["reasoning.encrypted_content"],
        }

    def contents(self, messages: Sequence[Json], tools: Sequence[Tool], schema: Json | None) -> Json:
        contents: Json = {"input": messages}
        if tools:
            contents["tools"] = [{"type": "function", **_declared(tool), "strict": False} for tool in tools]
        if schema:
            contents["text"] = {"format": {"type": "json_schema", **_format(schema)}}
        return contents

    def read(self, body: Json) -> Json:
        if body.get("status") not in ("completed", "incomplete", None):
            raise Fault(f"The response's status is {body['status']}.")
        items = list(body["output"])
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
            "cut_off": body.get("status") == "incomplete",
            "echo": {"output": items},
            "usage": _usage(body.get("usage"), "input_tokens", "output_tokens"),
        }

    def history(self, reply: Reply, calls: Sequence[ToolCall]) -> list[Json]:
        repaired = [
            {"type": "function_call", "call_id": call.id, "name": call.name, "arguments": call.arguments}
            for call in calls
        ]
        items = reply.echo.get("output", [])
        if items and sum(item["type"] == "function_call" for item in items) == len(calls):
            return [item | repaired.pop(0) if item["type"] == "function_call" else item for item in items]
        text = [message("assistant", reply.content or NO_TEXT)] if reply.content or not calls else []
        return text + repaired

    def result(self, call: ToolCall, text: str) -> Json:
        return {"type": "function_call_output", "call_id": call.id, "output": clean_text(text)}


def api_for(options: LLMOptions) -> Api:
    name = options.api or ("chat" if options.address() else "responses")
    return ChatCompletions() if name == "chat" else Responses()


def _declared(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.help, "parameters": tool.schema()}


def _format(schema: Json) -> Json:
    return {"name": "answer", "schema": strict(schema), "strict": True}


def _call(function: Json, call_id: Any) -> Json:
    return written_call(function.get("name"), function.get("arguments"), call_id)


def _text(content: Any) -> str:
    """Servers give text as a string, or as a list of parts."""
    if isinstance(content, list):
        return "\n".join(filter(None, (part.get("text") or part.get("refusal") for part in content)))
    return str(content or "")


def _usage(usage: Any, input_key: str, output_key: str) -> Json | None:
    """None if it is missing or unreadable: that is no reason to throw a paid reply away."""
    try:
        cached = (usage.get(f"{input_key}_details") or {}).get("cached_tokens")
        counted = Usage(
            input=usage[input_key],
            cached=cached or usage.get("prompt_cache_hit_tokens") or 0,
            # Some servers bill for reasoning, yet count it only in the total.
            output=max(usage[output_key], (usage.get("total_tokens") or 0) - usage[input_key]),
            reasoning=(usage.get(f"{output_key}_details") or {}).get("reasoning_tokens") or 0,
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        return None
    return counted.model_dump() if counted.input else None  # zeros mean that the server does not count
