"""The wire format of Anthropic's Messages API."""

import hashlib
import json
import re
from collections.abc import Sequence

from market_agents.llm.apis import NO_TEXT, Api, Conversation, Exchange, schema_in
from market_agents.llm.errors import Fault
from market_agents.llm.options import LLMOptions
from market_agents.llm.providers import Dialect
from market_agents.llm.replies import Usage, written_call
from market_core import Json, Tool
from market_core.calls import clean_text

USUAL_MAX_TOKENS = 16_000
"""This API has no default of its own."""
THINKING = ("thinking", "redacted_thinking")
CACHE = {"type": "ephemeral"}


class Messages(Api):
    name = "messages"
    path = "/v1/messages"

    def settings(self, options: LLMOptions, has_tools: bool) -> Json:
        effort, budget = options.reasoning_effort, options.thinking_budget
        thinking: Json | None = None
        if budget:
            thinking = {"type": "enabled", "budget_tokens": budget}
        elif effort:
            thinking = (
                {"type": "disabled"} if effort == "none" else {"type": "adaptive", "display": "summarized"}
            )
        longest = options.max_completion_tokens or options.max_tokens or USUAL_MAX_TOKENS + (budget or 0)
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
        body, opening = dict(settings), _opening(said, tools)
        turns: list[Json] = []
        for place, each in enumerate(said):
            if isinstance(each, Exchange):
                _add(turns, "assistant", _blocks(each, each.reply.echo.get("place") == [opening, place]))
                _add(turns, "user", [*map(_result, (call.id for call in each.calls), each.results)])
            elif each["role"] == "system":
                # Marked by itself, the briefing stays cached through a summary.
                mark = {"cache_control": CACHE} if dialect.asks_for_cache else {}
                body["system"] = [*body.get("system", ()), _text(each["content"]) | mark]
            else:
                _add(turns, each["role"], [_text(each["content"])])
        if tools:
            body["tools"] = [_declared(tool) for tool in tools]
        if schema and dialect.json_format != "object":
            form = {"type": "json_schema", "schema": schema_in(dialect, schema)}
            body["output_config"] = {**(body.get("output_config") or {}), "format": form}
        return body | {"messages": turns}

    def mark(self, said: Conversation, tools: Sequence[Tool]) -> Json:
        return {"place": [_opening(said, tools), len(said)]}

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
            "cut_off": reason in ("max_tokens", "model_context_window_exceeded"),
            "filtered": "reply" if reason == "refusal" else None,
            "echo": {"content": blocks},
            **_spent(body.get("usage")),
        }


def _blocks(exchange: Exchange, is_in_place: bool) -> list[Json]:
    """Thinking is signed with all that came before it, so it is refused once a summary has changed that."""
    uses = [
        {"type": "tool_use", "id": _id(call.id), "name": call.name, "input": json.loads(call.arguments)}
        for call in exchange.calls
    ]
    own = exchange.reply.echo.get("content")
    if own is None or sum(block["type"] == "tool_use" for block in own) != len(uses):
        own = [_text(exchange.reply.content or ""), *uses]
    repaired = iter(uses)
    blocks = [
        next(repaired) if block["type"] == "tool_use" else block
        for block in own
        if (is_in_place or block["type"] not in THINKING) and block.get("text", "...").strip()
    ]
    return blocks if blocks and blocks[-1]["type"] not in THINKING else [*blocks, _text(NO_TEXT)]


def _opening(said: Conversation, tools: Sequence[Tool]) -> str:
    """A digest of all that a summary or a fork can change ahead of a reply."""
    start = [each for each in said[:2] if not isinstance(each, Exchange)]
    return hashlib.sha256(json.dumps([start, [*map(_declared, tools)]]).encode()).hexdigest()[:12]


def _add(turns: list[Json], role: str, blocks: list[Json]) -> None:
    if turns and turns[-1]["role"] == role:
        turns[-1]["content"] += blocks
    elif blocks:
        turns.append({"role": role, "content": blocks})


def _declared(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.help, "input_schema": tool.schema()}


def _text(text: str) -> Json:
    return {"type": "text", "text": text}


def _result(call_id: str, text: str) -> Json:
    return {"type": "tool_result", "tool_use_id": _id(call_id), "content": clean_text(text)}


def _id(call_id: str) -> str:
    """In a fork, an id may be another provider's."""
    return re.sub("[^A-Za-z0-9_-]", "_", call_id)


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
