"""The kinds of script that a scenario is made of. `scenario:MODULE.NAME` builds one."""

import json
from collections.abc import Callable, Generator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, cast

import cloudpickle
import numpy as np

from market_agents.llm.player import LLMPlayer
from market_agents.llm.replies import Reply, ToolCall
from market_agents.llm.schemas import compact_json
from market_core import Call, Player, Recorder, Result, Seat, Turn, stream

Draws = np.random.Generator
Script = Generator[list[Call], list[Result], None]
"""Yields each reply's calls, and is sent their results. The seat idles once it has ended."""


@dataclass
class Seen:
    """What a model would have read so far, apart from its calls' results."""

    briefing: str
    observations: list[str]

    @property
    def latest(self) -> str:
        return self.observations[-1]


class _Pickled:
    """A script's name stands for its player, so `pickle` alone could not find the function again."""

    def __init__(self, function: Callable[..., Any] | bytes) -> None:
        self.call = cloudpickle.loads(function) if isinstance(function, bytes) else function

    def __reduce__(self) -> tuple[Any, ...]:
        return _Pickled, (cloudpickle.dumps(self.call),)

    def __deepcopy__(self, memo: dict[int, Any]) -> "_Pickled":
        return self


class Reader(LLMPlayer):
    """A script in a model's place, with a model's conversation and its limit on replies."""

    waits = False

    def __init__(self, script: Callable[..., Script]) -> None:
        super().__init__("script")
        self._script = _Pickled(script)

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(replace(seat, recorder=Recorder()), seed)  # its replies can be worked out again

    def _begin(self, seen: Seen) -> Script:
        return cast(Script, self._script.call(seen))

    def _send(self, prompt: str) -> Reply:
        """The script is run from its start for each reply, because a running generator can't be copied."""
        steps = self._memory.steps
        first, *prompts = *(step.prompt for step in steps), prompt
        seen = Seen(self._memory.briefing, [first])
        script = self._begin(seen)
        try:
            calls = next(script)
            for step, following in zip(steps, prompts, strict=True):
                seen.observations += filter(None, [following])
                calls = script.send(list(map(json.loads, step.results)))
        except StopIteration:
            calls = [self.seat.idle]
        written = [ToolCall(name=call.tool, arguments=compact_json(call.arguments)) for call in calls]
        return Reply(calls=written, cost=0)


class _Actor(Reader):
    reads = Reader.reads | {"secrets"}

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._draws = _draws_of(seat)

    def _begin(self, seen: Seen) -> Script:
        return cast(Script, self._script.call(seen, self.seat, self._draws()))


class _ViewActor(Player):
    reads = frozenset({"view", "secrets"})

    def __init__(self, choose: Callable[[Any, Seat, Draws], Call | None]) -> None:
        self._choose = _Pickled(choose)

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        self._draws = _draws_of(seat)

    def act(self, turn: Turn) -> Call:
        return self._choose.call(turn.view, self.seat, self._draws()) or self.seat.idle


def _draws_of(seat: Seat) -> Callable[[], Draws]:
    """Every actor gets the same draws each time, so that they agree on the case without a word."""
    assert seat.secrets is not None
    return partial(stream, seat.secrets["seed"], "case", seat.config.secret_seed)


def reader(script: Callable[[Seen], Script]) -> Callable[[], Player]:
    """A player for the seat under test, which knows only what a model would."""
    return partial(Reader, script)


def actor(script: Callable[[Seen, Seat, Draws], Script]) -> Callable[[], Player]:
    """An opener or a counterpart, which also knows the case that the seed has drawn."""
    return partial(_Actor, script)


def view_actor(choose: Callable[[Any, Seat, Draws], Call | None]) -> Callable[[], Player]:
    """The same for one with no memory, which chooses each call from its view. None idles."""
    return partial(_ViewActor, choose)
