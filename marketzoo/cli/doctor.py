from typing import Annotated, Any

import typer

from market_agents.llm import LLMClient
from market_agents.llm.errors import ContextTooLong, PromptCut, Refused, UnusableReply
from market_agents.llm.memory import Memory, Step
from market_agents.llm.modes import mode_of, repaired
from market_agents.llm.replies import Reply
from market_core import Json, Tool, UserError, Whole
from marketzoo.cli.options import ModelOptions, parse_assignments
from marketzoo.cli.terminal import cost_in_words, say

BUY = Tool("buy", "Buy stock.", Whole("units", "How many.", 1, 99))
ORDER = "Buy 3 units now."
LINE = "The shop was open all day, and it was quiet. "
TOKENS_IN_LINE = 12
SHORTEST = 1000
WAYS: tuple[Json, ...] = ({}, {"tool_choice": "required"}, {"tool_mode": "json"})


def doctor(
    model: Annotated[str, typer.Argument(help="The model, as llm:MODEL.")],
    option: ModelOptions = None,
    tokens: Annotated[int, typer.Option(min=SHORTEST, max=10**6, help="The long prompt's size.")] = 12_000,
) -> None:
    """Try a model's server in a few cheap requests, and print the options that it needs."""
    visit = _Visit(model.removeprefix("llm:"), {"retries": 1} | parse_assignments(option))
    visit.calls()
    visit.long_prompt(tokens)
    costs = [cost for client in visit.clients if (cost := client.inference_cost()) is not None]
    say(f"Cost: {cost_in_words(sum(costs) if len(costs) == len(visit.clients) else None)}.")
    if len(costs) < len(visit.clients):
        say("A cost limit needs usage and prices: give price_input and price_output (0 for your own model).")
    needed = " ".join(f"--option {name}={value}" for name, value in visit.needs.items())
    say(f"Add: {needed}" if needed else "This server needs no further option.")


class _Visit:
    def __init__(self, model: str, options: Json) -> None:
        self.model, self.options = model, options
        self.needs: Json = {}
        self.clients: list[LLMClient] = []

    def calls(self) -> None:
        for way in WAYS:
            self.needs, name = dict(way), "".join(f" with {name}={value}" for name, value in way.items())
            try:
                first = self._begin(ORDER)
            except (Refused, UnusableReply) as error:
                say(f"A tool call{name}: no. {error}")
                continue
            is_played = not (first.mistake or first.filtered)
            say(" ".join([f"A tool call{name}: {'yes' if is_played else 'no'}.", *first.repairs]))
            if is_played:
                break
        else:
            raise UserError(f"{self.model} made no call in any way, so it can't play.")
        second = self._turn(ORDER)
        say(f"A second turn: yes, with {'its' if first.reasoning else 'no'} reasoning to send back.")
        say(f"Usage: {'yes' if second.usage else 'no, so neither costs nor cut prompts can be seen'}.")

    def long_prompt(self, tokens: int) -> None:
        while True:
            try:
                self._begin(LINE * (tokens // TOKENS_IN_LINE) + ORDER)
                usage = self._turn(ORDER).usage
                break
            except (ContextTooLong, PromptCut) as error:
                if tokens < 2 * SHORTEST:
                    raise
                say(f"A prompt of about {tokens:,} tokens: no. {error}")
                tokens //= 2
                self.needs["compact_after"] = tokens * 3 // 4
        say(f"A prompt of about {tokens:,} tokens: yes. Keep compact_after under the server's context.")
        is_cached = usage and usage.cached > usage.input / 2
        say(
            f"Caching: {'yes' if is_cached else 'none reported, so expect to pay for every request in full'}."
        )

    def _begin(self, prompt: str) -> Reply:
        options: Any = self.options | self.needs
        self.clients.append(client := LLMClient(self.model, **options))
        self._mode, self._memory = mode_of(client, [BUY]), Memory(client, "You keep a shop. Call a tool.")
        return self._turn(prompt)

    def _turn(self, prompt: str) -> Reply:
        said, steps = self._mode.messages(self._memory, prompt), self._memory.steps
        reply = self._mode.client.recorded("reply", lambda: self._mode.send(said, can_shorten=False))
        steps.append(
            Step(prompt, reply, repaired(reply.playable, steps), ['{"ok":true}'] * len(reply.playable))
        )
        return reply
