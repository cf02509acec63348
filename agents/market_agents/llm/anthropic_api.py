"""The wire format of Anthropic's Messages API."""

import json
from collections.abc import Sequence

from market_agents.llm.apis import Api, with_calls
from market_agents.llm.conversations import NO_TEXT, Conversation, Exchange
from market_agents.llm.errors import Fault
from market_agents.llm.options import LLMOptions
from market_agents.llm.providers import Dialect
from market_agents.llm.replies import Usage, written_call
from market_agents.llm.schemas import lean, strict
from market_core import Json, Tool
from market_core.calls import clean_text
from market_core.errors import import_extra

USUAL_MAX_TOKENS = 16_000
"""For a model whose own maximum is not known, since this API has no default."""
THINKING = ("thinking", "redacted_thinking")
CACHE = {"type": "ephemeral"}
SAMPLING = frozenset({"temperature", "top_p", "top_k"})


class Messages(Api):
    name = "messages"
    path = "/v1/messages"

    def settings(self, options: LLMOptions, dialect: Dialect, has_tools: bool) -> Json:
        effort, budget = options.reasoning_effort, options.thinking_budget
        thinking: Json | None = None
        if budget:
            thinking = {"type": "enabled", "budget_tokens": budget}
        elif effort:
            thinking = (
                {"type": "disabled"} if effort == "none" else {"type": "adaptive", "display": "summarized"}
            )
        longest = options.longest_reply or dialect.longest_reply or USUAL_MAX_TOKENS + (budget or 0)
        choice = {"type": "any" if options.tool_choice == "required" else "auto"}
        return {
            "max_tokens": longest,
            "thinking": thinking,
            "output_config": {"effort": effort} if effort and effort != "none" else None,
            "temperature": options.temperature,
            "top_p": options.top_p,
            "tool_choice": choice if has_tools else None,
        }

    def body(
        self, settings: Json, said: Conversation, tools: Sequence[Tool], schema: Json | None, dialect: Dialect
    ) -> Json:
        body = dict(settings)
        turns: list[Json] = []
        for each in said:
            if isinstance(each, Exchange):
                _add(turns, "assistant", _blocks(each))
                _add(turns, "user", [*map(_result, (call.id for call in each.calls), each.results)])
            elif each["role"] == "system":
                # Marked by itself, the briefing stays cached through a summary.
                mark = (
                    {"cache_control": settings.get("cache_control", CACHE)} if dialect.asks_for_cache else {}
                )
                body["system"] = [*body.get("system", ()), _text(each["content"]) | mark]
            else:
                _add(turns, each["role"], [_text(each["content"])])
        if tools:
            body["tools"] = [_declared(tool) for tool in tools]
        if schema and dialect.json_format == "schema":
            unbounded = import_extra("anthropic", "anthropic").transform_schema(strict(schema))
            form = {"type": "json_schema", "schema": unbounded}
            body["output_config"] = {**(body.get("output_config") or {}), "format": form}
        return body | {"messages": turns}

    def headers(self, body: Json) -> dict[str, str]:
        """Later versions of the API refuse these settings."""
        return {"anthropic-version": "2023-06-01"} if SAMPLING & body.keys() else {}

    def read(self, body: Json) -> Json:
        blocks, reason = list(body["content"]), body.get("stop_reason")
        if reason is None:
            raise Fault("The reply broke off.")

        def joined(kind: str) -> str | None:
            return "\n".join(block[kind] for block in blocks if block["type"] == kind).strip() or None

        uses = [block for block in blocks if block["type"] == "tool_use"]
        return {
            "content": joined("text"),
            "reasoning": joined("thinking"),
            "calls": [written_call(use.get("name"), use.get("input"), use.get("id")) for use in uses],
            "finish_reason": reason,
            "echo": {"content": blocks},
            **_spent(body.get("usage")),
        }


def _blocks(exchange: Exchange) -> list[Json]:
    uses = [
        {"type": "tool_use", "id": call.id, "name": call.name, "input": json.loads(call.arguments)}
        for call in exchange.calls
    ]
    own = exchange.reply.echo.get("content", [])
    thoughts = [block for block in own if block["type"] in THINKING]
    blocks = with_calls(own, "tool_use", uses) or [*thoughts, _text(exchange.text or ""), *uses]
    blocks = [block for block in blocks if block.get("text", "...").strip()]
    return blocks if blocks and blocks[-1]["type"] not in THINKING else [*blocks, _text(NO_TEXT)]


def _add(turns: list[Json], role: str, blocks: list[Json]) -> None:
    if turns and turns[-1]["role"] == role:
        turns[-1]["content"] += blocks
    elif blocks:
        turns.append({"role": role, "content": blocks})


def _declared(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.help, "input_schema": lean(tool.schema())}


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _result(call_id: str, text: str) -> Json:
    return {"type": "tool_result", "tool_use_id": call_id, "content": clean_text(text)}


def _spent(usage: Json | None) -> Json:
    """Here `input_tokens` leaves out what was read from the cache or written to it."""
    usage = usage or {}
    try:
        cached, written = (int(usage.get(f"cache_{how}_input_tokens") or 0) for how in ("read", "creation"))
        counted = Usage(
            input=usage["input_tokens"] + cached + written,
            cached=cached,
            output=usage["output_tokens"],
            reasoning=(usage.get("output_tokens_details") or {}).get("thinking_tokens") or 0,
        )
    except (AttributeError, KeyError, TypeError, ValueError):
        return {}
    return {"usage": counted.model_dump(), "cache_writes": max(written, 0)} if counted.input else {}
