"""What a model was shown. A note holds its prompt as a difference, so that a journal grows linearly."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from market_agents.llm.conversations import Conversation, chat_tools, in_chat_form
from market_agents.llm.replies import StoredPrompt
from market_core import Json, Tool, fingerprint
from market_core.keys import without_keys


@dataclass(frozen=True)
class Shown:
    """One request's prompt in the shapes of Chat Completions, whichever API carried it."""

    messages: list[Json] = field(default_factory=list)
    tools: list[Json] = field(default_factory=list)
    schema: Json | None = None
    """What the answer had to fit."""
    id: str | None = field(default=None, compare=False, repr=False)

    def goes_on_from(self, earlier: "Shown") -> bool:
        """The earlier one's last message may have grown."""
        start = self.messages[: len(earlier.messages)]
        if start and start[-1]["role"] != "assistant":
            start[-1] = start[-1] | {"content": start[-1]["content"][: len(earlier.messages[-1]["content"])]}
        return self.tools == earlier.tools and start == earlier.messages

    def difference(
        self, said: Conversation, tools: Sequence[Tool], schema: Json | None, key_variable: str | None
    ) -> StoredPrompt:
        """How a later request differs. The reasoning that a provider gets back is left to `echo`."""
        parts: list[tuple[int, int] | Json] = []
        for message in in_chat_form(said):
            run = parts[-1] if parts else None
            if isinstance(run, tuple) and self.messages[run[1] : run[1] + 1] == [message]:
                parts[-1] = (run[0], run[1] + 1)
            elif (message := _without_keys(message, key_variable)) in self.messages:
                place = self.messages.index(message)
                parts.append((place, place + 1))
            else:
                parts.append(message)
        form = {"tools": chat_tools(tools), "schema": schema}
        changed = {name: value for name, value in form.items() if value != getattr(self, name)}
        own = fingerprint(json.dumps([self.id, parts, changed]).encode())
        return StoredPrompt(id=own, base=self.id, messages=parts, changed=changed)

    def followed_by(self, stored: StoredPrompt) -> "Shown":
        """The inverse of `difference`."""
        runs = (
            self.messages[slice(*part)] if isinstance(part, tuple) else [part] for part in stored.messages
        )
        tools, schema = stored.changed.get("tools", self.tools), stored.changed.get("schema", self.schema)
        return Shown([message for run in runs for message in run], tools, schema, stored.id)


def prompts_of(notes: Iterable[Json]) -> Iterator[Shown | None]:
    """For the data of each of a seat's notes, from its first, all that the model was shown in that request.

    None for a note that is no model's, or that did not store its prompt. Prompts share their messages.
    """
    known: dict[str | None, Shown] = {None: Shown()}
    for note in notes:
        try:
            stored = StoredPrompt.model_validate(note.get("prompt"))
            known[stored.id] = shown = known[stored.base].followed_by(stored)
        except (ValueError, KeyError):
            yield None
        else:
            yield shown


def _without_keys(message: Json, variable: str | None) -> Json:
    """As a manifest keeps the user's instructions."""
    kept = without_keys({"instructions": message["content"], "api_key_env": variable})
    return message | {"content": kept["instructions"]}
