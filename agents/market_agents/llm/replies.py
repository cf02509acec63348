"""A model's reply, in the one form that the journal keeps for every API."""

import json
import re
from typing import Any, Literal, Self

from pydantic import BaseModel, NonNegativeInt

from market_core import Json
from market_core.calls import Call, clean_text
from market_core.keys import blanked

CALL_MARKS = re.compile(
    r"<tool_call>|<function=|<invoke name=|\[TOOL_CALLS\]|to=functions\."
    r"|<.(?:python_tag|tool.call.begin|tool_call).>"
)
"""How chat templates begin a call. A server that works takes them out of the text."""


class Usage(BaseModel):
    """Tokens. `cached` is a part of `input`, and `reasoning` a part of `output`."""

    input: NonNegativeInt = 0
    cached: NonNegativeInt = 0
    output: NonNegativeInt = 0
    reasoning: NonNegativeInt = 0


class ToolCall(BaseModel):
    """A call just as the model wrote it, mistakes included."""

    id: str = ""
    name: str
    arguments: str

    def parsed(self) -> Any:
        """Its arguments, or their text if that is not JSON."""
        try:
            return json.loads(self.arguments.strip() or "{}")
        except (ValueError, RecursionError):
            return self.arguments

    def call(self) -> Call:
        arguments = self.parsed()
        return Call(self.name, {} if arguments is None else arguments).plain()


class StoredPrompt(BaseModel):
    """A request's prompt, as its difference from an earlier one of the same seat. `prompts_of` reads it."""

    format: Literal[1] = 1
    id: str
    base: str | None
    """The `id` of that earlier one, if there is any."""
    messages: list[tuple[int, int] | Json]
    """New messages, and runs of the base's as their start and stop."""
    changed: Json
    """The `tools` and the `schema`, where they are not the base's."""


class Reply(BaseModel):
    content: str | None = None
    reasoning: str | None = None
    calls: list[ToolCall] = []
    read_as: list[ToolCall] | None = None
    """The calls that are played, where they are not `calls` as they stand."""
    repairs: list[str] = []
    """What was mended so that it could be played."""
    mistake: str | None = None
    """What the model itself did wrong in the form of its reply."""
    unusable: str | None = None
    """How the server spoilt it. Such a reply is paid for, and never used."""
    finish_reason: str = ""
    """Why it ended, in the server's own word."""
    cut_off: bool = False
    """Whether it ran into the limit on a reply's length."""
    filtered: Literal["prompt", "reply"] | None = None
    """What the provider's content filter blocked, if anything. No call of such a reply is played."""
    filter_message: str | None = None
    """What the server said about a blocked prompt."""
    echo: Json = {}
    """What the provider wants back unchanged in later requests."""
    usage: Usage | None = None
    cache_writes: NonNegativeInt = 0
    """The input tokens that were written to the provider's cache."""
    cost: float | None = None
    prices: Json | None = None
    """The prices that `cost` was worked out from, with their `source`; only that if the provider gave it."""
    faults: list[str] = []
    """The provider's faults that were retried on the way to it."""
    settings: Json = {}
    """The request as it was sent, without its messages, tools and schema."""
    served_by: str | None = None
    """The model that the server says answered."""
    provider: str | None = None
    """The provider that a gateway says it passed the request to."""
    service_tier: str | None = None
    prompt: StoredPrompt | None = None
    prompt_cut: str | None = None
    """The evidence that the server cut the prompt. Such a reply is paid for, and never used."""
    memory_full: bool = False
    """Whether a summary is due. It is decided on arrival, so a fork with another prompt re-drives alike."""
    overflow: bool = False
    """The request was refused as too long, so there is no answer."""

    @property
    def playable(self) -> list[ToolCall]:
        return [] if self.filtered else self.calls if self.read_as is None else self.read_as

    @property
    def answer(self) -> str:
        """Its text, without any thoughts that the server has left in it."""
        return (self.content or "").rpartition("</think>")[2]

    @property
    def words(self) -> str | None:
        """Its text, up to any call that was read from it."""
        if self.calls or not self.read_as:
            return self.content
        return re.split(rf"{CALL_MARKS.pattern}|```|\[?\{{", self.answer)[0].strip()

    @classmethod
    def too_long(cls, *faults: str) -> Self:
        return cls(overflow=True, usage=Usage(), faults=list(faults), cost=0)

    @classmethod
    def cleaned(cls, fields: Json, key: str = "") -> Self:
        """From a server's values, which may hold NaN, lone surrogates and the key."""
        text = blanked(clean_text(json.dumps(fields, ensure_ascii=False)), key)
        return cls.model_validate(json.loads(text, parse_constant=str))


def text_in(content: Any) -> str:
    """Servers give text as a string, or as a list of parts."""
    if isinstance(content, list):
        return "\n".join(filter(None, (part.get("text") or part.get("refusal") for part in content)))
    return str(content or "")


def written_call(name: Any, arguments: Any, call_id: Any = None) -> Json:
    """A `ToolCall`'s fields, from whatever a server put in their places."""
    return {
        "id": call_id if isinstance(call_id, str) else "",
        "name": str(name or ""),
        "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments, ensure_ascii=False),
    }
