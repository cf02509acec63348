"""A model's seat whose replies come from the caller's own loop, and not from a server."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from market_agents.llm.apis import ChatCompletions
from market_agents.llm.client import LLMClient
from market_agents.llm.conversations import Conversation, chat_tools, in_chat_form
from market_agents.llm.outcomes import classify
from market_agents.llm.player import LLMPlayer
from market_agents.llm.replies import Reply
from market_core import Json, Result, Tool, UserError
from market_core.errors import brief

CALLERS_OPTIONS = ("instructions", "tool_mode", "re_asks")
"""The rest say how to ask a model, which is the caller's business here."""
THE_END = "The episode is over."


class NeedsReply(Exception):
    """Raised by `act`, which carries on with the same turn once it has been given the reply."""


class _CallersClient(LLMClient):
    messages: Sequence[Json] = ()
    reply: Reply | None = None

    def send(self, messages: Conversation, tools: Sequence[Tool] = (), *_: Any, **__: Any) -> Reply:
        reply, self.reply = self.reply, None
        if reply is None:
            self.messages = in_chat_form(messages, with_echo=True)
            raise NeedsReply
        reply.prompt = self._stored(messages, self._offered(tools), None)
        classify(reply, self.options, tools)
        if reply.unusable:  # here there is no server to blame
            reply.unusable, reply.mistake = None, "It made a call that can't be read."
        return reply


class CallersPlayer(LLMPlayer):
    """It never summarises or omits, so its conversation only grows at the end."""

    waits = False
    may_omit_idling = False

    def __init__(self, **options: Any) -> None:
        if stray := sorted(options.keys() - CALLERS_OPTIONS):
            raise UserError(f"This seat takes the options {', '.join(CALLERS_OPTIONS)}, and not {stray[0]}.")
        super().__init__("caller", compact_after=sys.maxsize, **options)
        self._client = self._caller = _CallersClient(self.model, compact_after=sys.maxsize, **options)

    @property
    def messages(self) -> list[Json]:
        """Those of the latest request, as Chat Completions would get them."""
        return list(self._caller.messages)

    @property
    def tools(self) -> list[Json]:
        return chat_tools(self.seat.tools) if self.options.tool_mode == "native" else []

    def give(self, message: Any) -> None:
        """Take the assistant's message: a dict, an SDK's object, or its text alone."""
        said = message.model_dump() if hasattr(message, "model_dump") else message
        said = {"content": said} if isinstance(said, str) else said
        try:
            is_said = {"role", "content", "tool_calls"} & said.keys()  # an empty reply may be its role alone
            if not is_said or said.get("role", "assistant") != "assistant":
                raise ValueError
            self._caller.reply = Reply.cleaned(ChatCompletions().read({"choices": [{"message": said}]}))
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            raise UserError(
                f"Give one assistant's message, with content or tool_calls, and not {brief(message)}."
            ) from None

    def retire(self) -> None:
        """Ask for no more replies."""
        self.seat = replace(self.seat, replies=self._replies)

    def finish(self, result: Result | None) -> None:
        """Answer the last reply's calls, and say that no more is wanted."""
        self._take_result(result)
        self._drop_queue()
        with suppress(NeedsReply):
            self._send(THE_END)
