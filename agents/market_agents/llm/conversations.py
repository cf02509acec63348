"""A conversation as we keep it, as a server takes it, and in the shapes of Chat Completions."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from market_agents.llm.providers import Dialect
from market_agents.llm.replies import Reply, ToolCall
from market_agents.llm.schemas import compact_json, lean
from market_core import Json, Tool, fingerprint
from market_core.calls import clean_text

NO_TEXT = "(no reply)"
"""Stands for an empty reply in the history, since servers refuse an empty message."""


class Exchange(NamedTuple):
    """A reply in the history, with the repaired forms of its calls, and their results."""

    reply: Reply
    calls: Sequence[ToolCall] = ()
    results: Sequence[str] = ()

    @property
    def text(self) -> str | None:
        words = self.reply.words if self.calls else self.reply.content
        return words if words and words.strip() else None if self.calls else NO_TEXT


Conversation = Sequence[Json | Exchange]
"""Plain messages and exchanges."""


def message(role: str, text: str) -> Json:
    return {"role": role, "content": clean_text(text)}


def exchange(reply: Reply, calls: Sequence[ToolCall] = (), results: Sequence[str] = ()) -> Exchange:
    return Exchange(Reply()) if reply.filtered else Exchange(reply, calls, results)


def declared(tool: Tool) -> Json:
    return {"name": tool.name, "description": tool.help, "parameters": lean(tool.schema())}


def chat_tools(tools: Sequence[Tool]) -> list[Json]:
    return [{"type": "function", "function": declared(tool)} for tool in tools]


def in_chat_form(said: Conversation, with_echo: bool = False) -> list[Json]:
    messages = []
    for each in said:
        if not isinstance(each, Exchange):
            messages.append(each)
            continue
        echo = each.reply.echo if with_echo else {}
        own = {"role": "assistant", "content": each.text, **echo.get("message", {})}
        if each.calls:
            extras = echo.get("calls", {})
            own["tool_calls"] = [
                {"id": call.id, "type": "function", "function": call.model_dump(exclude={"id"})}
                | ({"extra_content": extras[str(n)]} if str(n) in extras else {})
                for n, call in enumerate(each.calls)
            ]
        answers = zip(each.calls, each.results, strict=False)
        messages += [own, *(message("tool", text) | {"tool_call_id": call.id} for call, text in answers)]
    return messages


def opening_of(said: Conversation, tools: Sequence[Tool]) -> str:
    """A digest of all that a summary or a fork can change ahead of a reply."""
    start = [each for each in said[:2] if not isinstance(each, Exchange)]
    return fingerprint(compact_json([start, chat_tools(tools)]).encode())


def in_dialect(said: Conversation, dialect: Dialect, model: str, opening: str) -> Conversation:
    """As this model's server takes it. Another model's reasoning is left out, as is any that is now void."""
    sent: list[Json | Exchange] = []
    for place, each in enumerate(said):
        last = sent[-1] if sent else None
        if isinstance(each, Exchange):
            reply = each.reply
            is_own = (reply.settings.get("api"), reply.settings.get("model")) == (dialect.api, model)
            if not is_own or (dialect.signs_thinking and reply.echo.get("place") != [opening, place]):
                reply = reply.model_copy(update={"echo": {}})
            sent.append(Exchange(reply, [_with_fit_id(call, dialect) for call in each.calls], each.results))
        elif isinstance(last, Exchange) and last.results and not dialect.user_after_tool:
            *earlier, final = last.results
            sent[-1] = last._replace(results=[*earlier, f"{final}\n\n{each['content']}"])
        else:
            sent.append(each)
    return sent


def _with_fit_id(call: ToolCall, dialect: Dialect) -> ToolCall:
    """In a fork, an id may be another provider's."""
    if re.fullmatch(dialect.ids, call.id):
        return call
    return call.model_copy(update={"id": fingerprint(call.id.encode())[:9]})
