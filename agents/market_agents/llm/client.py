"""Recorded, retried and costed requests to one model."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from market_agents.llm.apis import api_for, message
from market_agents.llm.errors import BadAnswer, ContextTooLong
from market_agents.llm.options import LLMOptions
from market_agents.llm.replies import Reply, ToolCall, Usage, cost_of
from market_agents.llm.schemas import compact_json, object_in
from market_agents.llm.transport import Transport
from market_core import Json, Recorder, Tool, UserError

T = TypeVar("T")

Prompt = str | Sequence[Json]
"""One message from the user, or a conversation of `{"role": ..., "content": ...}`."""

LONGEST_COMPLAINT = 1000


class LLMClient:
    """Asks a model. Given a recorder, it pays for no answer twice."""

    def __init__(self, model: str, /, recorder: Recorder | None = None, **options: Any) -> None:
        self.model = model.strip()
        if not self.model:
            raise UserError("Name the model, as in llm:MODEL.")
        self.options = LLMOptions.checked(options)
        self.api = api_for(self.options)
        self._transport = Transport(self.model, self.options)
        self.start(recorder or Recorder())

    def start(self, recorder: Recorder) -> None:
        """Count from nothing, and record there."""
        self._recorder = recorder
        self._tokens = Usage().model_dump()
        self._cost = cost_of(Usage(), self.options)

    def usage(self) -> dict[str, int]:
        """The `input`, `cached`, `output` and `reasoning` tokens that the server has reported."""
        return dict(self._tokens)

    def inference_cost(self) -> float | None:
        """Dollars so far, or None if a price or a reply's tokens are unknown."""
        return self._cost

    def ask(self, prompt: Prompt, *, system: str = "") -> str:
        """The model's answer in plain text."""
        return self.recorded("reply", lambda: self.send(self._messages(prompt, system))).content or ""

    def ask_json(self, prompt: Prompt, schema: Json, check: Callable[[Json], T], *, system: str = "") -> T:
        """What `check` makes of the model's JSON object: pass a pydantic class's `model_validate`, or `dict`.

        Not every server enforces the schema. If `check` raises a `ValueError`, the model is shown it and
        asked again, `re_asks` times; after that comes `BadAnswer`.
        """
        form = f"Answer with one JSON object that fits this schema:\n{compact_json(schema)}"
        messages = self._messages(prompt, f"{system}\n\n{form}")
        for _ in range(self.options.re_asks + 1):
            reply = self.recorded("reply", lambda: self.send(messages, schema=schema))
            try:
                return check(object_in(reply.content))
            except ValueError as error:
                complaint = str(error)[:LONGEST_COMPLAINT]
            messages.extend(self.history(reply))
            messages.append(message("user", f"That answer can't be used. {complaint}\nAnswer again."))
        raise BadAnswer(f"{self.model} gave no usable answer. {complaint}")

    def _messages(self, prompt: Prompt, system: str) -> list[Json]:
        said = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
        standing = f"{system}\n\n{self.options.instructions}".strip()
        opening = [message("system", standing)] if standing else []
        return opening + [message(each["role"], each["content"]) for each in said]

    # The parts that the player builds on

    def recorded(self, kind: str, send: Callable[[], Reply]) -> Reply:
        """The next reply on record, or else the one that `send` gets. Either way it is counted."""
        reply = Reply.model_validate(self._recorder.once(kind, lambda: send().model_dump()))
        for name, tokens in reply.usage or ():
            self._tokens[name] += tokens
        self._cost = None if self._cost is None or reply.cost is None else self._cost + reply.cost
        return reply

    def send(
        self,
        messages: Sequence[Json],
        tools: Sequence[Tool] = (),
        schema: Json | None = None,
        can_shorten: bool = False,
    ) -> Reply:
        """A live request. If it is too long and the caller `can_shorten` it, the reply is an `overflow`."""
        fields = {"model": self.model, **self.api.settings(self.options)}
        fields["tool_choice"] = self.options.tool_choice if tools else None
        fields = {
            name: value for name, value in fields.items() if value is not None
        } | self.options.extra_body
        body = fields | self.api.contents(messages, tools, schema)
        try:
            reply = self._transport.post(self.api.path, body, self.api.read)
        except ContextTooLong as error:
            if not can_shorten:
                raise
            reply = Reply(overflow=True, usage=Usage(), faults=list(error.faults))
        reply.settings = {"api": self.api.name, **fields}
        reply.cost = cost_of(reply.usage, self.options)
        return reply

    def history(self, reply: Reply, calls: Sequence[ToolCall] = ()) -> list[Json]:
        """A reply as later requests carry it. After a fork, another model's private reasoning is left out."""
        ours = (reply.settings.get("api"), reply.settings.get("model")) == (self.api.name, self.model)
        return self.api.history(reply if ours else reply.model_copy(update={"echo": {}}), calls)
