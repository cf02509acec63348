"""The two ways for a model to call a tool: the API's own, and JSON in the text of its reply."""

import re
from collections.abc import Sequence

from market_agents.llm.client import LLMClient
from market_agents.llm.conversations import Conversation, Exchange, exchange, message
from market_agents.llm.memory import Memory, Step
from market_agents.llm.replies import Reply, ToolCall
from market_agents.llm.schemas import compact_json, lean, strict
from market_core import Json, Tool

LONGEST_NAME = 64
LONGEST_ID = 200


class Mode:
    """The API's own."""

    reminder = "Only a tool call has any effect. Call a tool now."
    """What a model is told when its reply made no call."""

    def __init__(self, client: LLMClient, tools: Sequence[Tool]) -> None:
        self.client = client
        self.tools = tools

    def messages(self, memory: Memory, prompt: str) -> Conversation:
        """The whole conversation, ending with `prompt` if there is one."""
        first, steps = memory.told(prompt)
        messages: list[Json | Exchange] = [message("system", memory.briefing), message("user", first)]
        for step, following in steps:
            messages.append(exchange(step.reply, step.calls, step.results))
            if following:
                messages.append(message("user", following))
        return messages

    def send(self, messages: Conversation, can_shorten: bool) -> Reply:
        return self.client.send(messages, self.tools, can_shorten=can_shorten, goes_on=True)


class JsonMode(Mode):
    """Roles strictly alternate here, as the chat templates of models without tools demand."""

    FORM = '{"reasoning": "...", "calls": [{"tool": "...", "arguments": {...}}]}'
    reminder = f"Reply with one JSON object that holds at least one call: {FORM}"

    def messages(self, memory: Memory, prompt: str) -> Conversation:
        listed = "\n".join(
            f"- {tool.name}: {tool.help} {compact_json(lean(tool.schema()))}" for tool in self.tools
        )
        system = (
            f"{memory.briefing}\n\nYour tools, with their arguments' schemas:\n{listed}\n\n{self.reminder}"
        )
        first, steps = memory.told(prompt)
        messages: list[Json | Exchange] = [message("system", system), message("user", first)]
        for step, following in steps:
            results = [f"{call.name}: {text}" for call, text in zip(step.calls, step.results, strict=True)]
            messages.append(exchange(step.reply))
            messages.append(message("user", "\n".join([*results, following]).strip()))
        return messages

    def send(self, messages: Conversation, can_shorten: bool) -> Reply:
        return self.client.send(messages, self.tools, self._schema(), can_shorten, goes_on=True)

    def _schema(self) -> Json:
        calls = [
            _record(
                tool={"type": "string", "enum": [tool.name]}, arguments=strict(tool.schema(), null_omits=True)
            )
            for tool in self.tools
        ]
        return _record(
            reasoning={"type": "string"}, calls={"type": "array", "items": {"anyOf": calls}, "minItems": 1}
        )


def mode_of(client: LLMClient, tools: Sequence[Tool]) -> Mode:
    return (JsonMode if client.options.tool_mode == "json" else Mode)(client, tools)


def repaired(calls: Sequence[ToolCall], earlier: Sequence[Step]) -> list[ToolCall]:
    """Calls that any server takes back: each with an id of its own, a legal name and sound arguments."""
    taken = {call.id for step in earlier for call in step.calls}
    sound = []
    for call in calls:
        call_id, number = call.id, len(taken)
        while not 0 < len(call_id.strip()) <= LONGEST_ID or call_id in taken:
            call_id, number = f"call{number:05}", number + 1
        taken.add(call_id)
        written = call.parsed()
        is_sound = call.arguments.strip() and isinstance(written, dict) and written == call.call().arguments
        name = re.sub("[^A-Za-z0-9_-]", "_", call.name)[:LONGEST_NAME] or "unnamed"
        sound.append(ToolCall(id=call_id, name=name, arguments=call.arguments if is_sound else "{}"))
    return sound


def _record(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties)}
