"""Recorded, retried and costed requests to one model."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any, TypeVar

from market_agents.llm.anthropic_api import CACHE, Messages
from market_agents.llm.apis import Api, ChatCompletions, Responses
from market_agents.llm.conversations import Conversation, Exchange, exchange, in_dialect, message, opening_of
from market_agents.llm.cuts import CutWatch
from market_agents.llm.errors import (
    BadAnswer,
    ContextTooLong,
    PromptCut,
    PromptFiltered,
    Refused,
    UnusableReply,
)
from market_agents.llm.options import LLMOptions
from market_agents.llm.outcomes import classify
from market_agents.llm.prices import prices_of
from market_agents.llm.prompts import Shown
from market_agents.llm.providers import Dialect, endpoint_of
from market_agents.llm.replies import Reply, StoredPrompt, Usage
from market_agents.llm.schemas import answer_in, compact_json
from market_agents.llm.transport import Transport
from market_core import Json, Recorder, Tool, UserError
from market_core.rendering import printable

T = TypeVar("T")

Prompt = str | Sequence[Json]
"""One message from the user, or a conversation of `{"role": ..., "content": ...}`."""

APIS: dict[str, Api] = {api.name: api for api in (ChatCompletions(), Responses(), Messages())}
LONGEST_COMPLAINT = 1000
LARGE_REQUEST = 10_000
"""Tokens. Every provider that has a cache takes a prompt of this size into it."""
MOST_MISSES = 5
UNCACHED = (
    "%s at %s: %d large requests in a row came back with under a tenth of their input cached. Each pays for "
    "the whole conversation again, which can cost ten times as much. Check that this server caches prompts."
)
CUT = (
    "%s at %s cuts prompts short: %s. Its reply is not used. Give the server a longer context (for Ollama, "
    "OLLAMA_CONTEXT_LENGTH) or set compact_after below it, and run this again."
)

logger = logging.getLogger("marketzoo.llm")


class LLMClient:
    """Asks a model. Given a recorder, it pays for no answer twice."""

    def __init__(self, model: str, /, recorder: Recorder | None = None, **options: Any) -> None:
        self.model = model.strip()
        if not self.model:
            raise UserError("Name the model, as in llm:MODEL.")
        self.options = LLMOptions.checked(options)
        endpoint = endpoint_of(self.model, self.options)
        if self.options.thinking_budget and endpoint.api != "messages":
            raise UserError("thinking_budget is for Anthropic's own API. Here, use reasoning_effort.")
        self._dialect = Dialect.of(self.model, self.options)
        self._transport = Transport(self.model, self.options, endpoint)
        self._misses, self._has_warned = 0, False
        self.start(recorder or Recorder())

    def start(self, recorder: Recorder) -> None:
        """Count from nothing, and record there."""
        self._recorder = recorder
        self._tokens = Usage().model_dump()
        self._cost: float | None = 0.0
        self._shown = Shown()
        """The prompt of the latest reply, as its note has it. A fork's own may be worded otherwise."""
        self._cuts = CutWatch()

    def usage(self) -> dict[str, int]:
        """The `input`, `cached`, `output` and `reasoning` tokens that the server has reported."""
        return dict(self._tokens)

    def inference_cost(self) -> float | None:
        """Dollars so far, or None if a price or a reply's tokens are unknown."""
        return self._cost

    def ask(self, prompt: Prompt, *, system: str = "") -> str:
        """The model's answer in plain text."""
        return self._answer(self._messages(prompt, system)).content or ""

    def ask_json(self, prompt: Prompt, schema: Json, check: Callable[[Json], T], *, system: str = "") -> T:
        """What `check` makes of the model's JSON object: pass a pydantic class's `model_validate`, or `dict`.

        Not every server enforces the schema. If `check` raises a `ValueError`, the model is shown it and
        asked again, `re_asks` times; after that comes `BadAnswer`.
        """
        form = f"Answer with one JSON object that fits this schema:\n{compact_json(schema)}"
        messages = self._messages(prompt, f"{system}\n\n{form}")
        for _ in range(self.options.re_asks + 1):
            reply = self._answer(messages, schema)
            try:
                return answer_in(reply.answer, check)
            except ValueError as error:
                complaint = str(error)[:LONGEST_COMPLAINT]
            messages.append(exchange(reply))
            messages.append(message("user", f"That answer can't be used. {complaint}\nAnswer again."))
        raise BadAnswer(f"{self.model} gave no usable answer. {complaint}")

    def _answer(self, said: Conversation, schema: Json | None = None) -> Reply:
        reply = self.recorded("reply", lambda: self.send(said, schema=schema))
        if reply.filtered:
            raise BadAnswer(f"The content filter of {self.model}'s provider blocked the {reply.filtered}.")
        return reply

    def _messages(self, prompt: Prompt, system: str) -> list[Json | Exchange]:
        said = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
        standing = f"{system}\n\n{self.options.instructions}".strip()
        opening = [message("system", standing)] if standing else []
        return [*opening, *(message(each["role"], each["content"]) for each in said)]

    # The parts that the player builds on

    def recorded(self, kind: str, send: Callable[[], Reply]) -> Reply:
        """The next reply on record, or else the one that `send` gets. Either way it is counted.

        A reply that the server spoilt stops the run when it comes, and is passed over in a resume.
        """
        is_live = False

        def produce() -> Json:
            nonlocal is_live
            is_live = True
            return send().model_dump(mode="json")

        while not is_live:
            reply = Reply.model_validate(self._recorder.once(kind, produce))
            for name, tokens in reply.usage or ():
                self._tokens[name] += tokens
            self._cost = None if self._cost is None or reply.cost is None else self._cost + reply.cost
            if reply.usage is None and reply.settings.get("api") == self._dialect.api == "chat":
                self._dialect = replace(self._dialect, streams=False)  # a whole reply may have it
            if kind == "reply" and reply.prompt and reply.prompt.base in (None, self._shown.id):
                self._shown = (self._shown if reply.prompt.base else Shown()).followed_by(reply.prompt)
                self._cuts.follow(self._shown, reply)
            if not (reply.prompt_cut or reply.unusable):
                return reply
        if reply.prompt_cut:
            raise PromptCut(CUT % (*self._names, reply.prompt_cut))
        raise UnusableReply(printable(f"{self.model} at {self._transport.host}: {reply.unusable}."))

    def send(
        self,
        messages: Conversation,
        tools: Sequence[Tool] = (),
        schema: Json | None = None,
        can_shorten: bool = False,
        goes_on: bool = False,
    ) -> Reply:
        """A live request. If it is too long and the caller `can_shorten` it, the reply is an `overflow`.

        A conversation that `goes_on` is worth what it costs to cache.
        """
        faults: list[str] = []
        reply, offered = None, self._offered(tools)
        opening = opening_of(messages, offered)
        while reply is None:
            dialect, api = self._dialect, APIS[self._dialect.api]
            said = in_dialect(messages, dialect, self.model, opening)
            settings = self._settings(bool(offered), goes_on)
            enforced = None if dialect.json_format == "prompt" else schema
            body = api.body(settings, said, offered, enforced, dialect)
            try:
                reply = self._transport.post(api, body | ({"stream": True} if dialect.streams else {}))
                reply.echo["place"] = [opening, len(messages)]
            except PromptFiltered as error:
                reply = Reply(
                    filtered="prompt", filter_message=error.reason, usage=Usage(), faults=[*error.faults]
                )
            except ContextTooLong as error:
                if not can_shorten:
                    raise
                reply = Reply.too_long(*error.faults)
            except Refused as error:
                self._change_dialect(error)
                faults += [*error.faults, error.reason]
        reply.faults[:0] = faults
        usual = asdict(Dialect(dialect.api))
        unusual = {name: value for name, value in asdict(dialect).items() if value != usual[name]}
        reply.settings = {"api": api.name, **settings} | ({"dialect": unusual} if unusual else {})
        self._price(reply)
        classify(reply, self.options, tools)
        reply.prompt = self._stored(said, offered, schema)
        if self.options.prompt_counts == "whole":
            reply.prompt_cut = self._cuts.cut_in(self._shown.followed_by(reply.prompt), reply)
        if reply.filtered:
            logger.warning("%s at %s: a content filter blocked the %s.", *self._names, reply.filtered)
        elif goes_on:
            self._watch_cache(reply)
        return reply

    @property
    def _names(self) -> tuple[str, str]:
        return self.model, self._transport.host

    def _stored(self, said: Conversation, tools: Sequence[Tool], schema: Json | None) -> StoredPrompt:
        return self._shown.difference(said, tools, schema, self.options.api_key_env)

    def _offered(self, tools: Sequence[Tool]) -> Sequence[Tool]:
        """In JSON mode they are in the prompt."""
        return tools if self.options.tool_mode == "native" else ()

    def _settings(self, has_tools: bool, goes_on: bool) -> Json:
        fields = APIS[self._dialect.api].settings(self.options, self._dialect, has_tools)
        fields |= {
            "model": self.model,
            "cache_control": CACHE if goes_on and self._dialect.asks_for_cache else None,
        }
        return {name: value for name, value in fields.items() if value is not None} | self.options.extra_body

    def _change_dialect(self, refusal: Refused) -> None:
        wanted = self._dialect.after_refusal(refusal.reason, self.options)
        if wanted == self._dialect:
            raise refusal
        logger.warning("%s at %s: %s Asking again in the form that it wants.", *self._names, refusal.reason)
        self._dialect = wanted

    def _price(self, reply: Reply) -> None:
        """By the user's prices, or else as the provider billed it, or else by the list prices."""
        size = reply.usage.input if reply.usage else 0
        if reply.usage == Usage():
            reply.cost = 0.0  # the request was refused
        elif reply.cost is not None and self.options.price_input is None:
            reply.prices = {"source": "provider"}
        elif prices := prices_of(self.model, self.options, size, reply.service_tier):
            reply.cost, reply.prices = prices.cost(reply.usage, reply.cache_writes), prices.model_dump()

    def _watch_cache(self, reply: Reply) -> None:
        if self._has_warned or not reply.usage or reply.usage.input < LARGE_REQUEST or reply.cost == 0:
            return
        self._misses = self._misses + 1 if reply.usage.cached < reply.usage.input / 10 else 0
        if self._misses == MOST_MISSES:
            logger.warning(UNCACHED, *self._names, MOST_MISSES)
            self._has_warned = True
