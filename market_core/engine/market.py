"""One world of a compiled market behind the ordinary contract, for calls, text and records."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any, ClassVar

import numpy as np

from market_core.calls import Call, Json
from market_core.compiled import Array, dtype_of, kernel
from market_core.core import ConfigT
from market_core.engine.rules import PLANNED, Rules
from market_core.errors import Refusal
from market_core.jit.binding import bind
from market_core.market import Market
from market_core.player import ActionKind, ActionMask, Decoder, Executor, Floats, Player, Seat, Turn
from market_core.seeds import signed


class CompiledMarket(Market[ConfigT]):
    """A subclass gives its `rules` and its `blank` tables, and adds the names, the tools and the text."""

    rules: ClassVar[Rules]
    world: Any

    @abstractmethod
    def blank(self) -> Any:
        """New tables for these settings, before an episode starts."""

    @abstractmethod
    def call_of(self, agent: str, call: Any) -> Call:
        """The tool call that a record of `rules.call` stands for."""

    def refusal(self, agent: str, code: int, figures: Json) -> str:
        """The words for a negative code from `rules.apply`."""
        return "That is not allowed."

    @property
    def score_names(self) -> Sequence[str]:
        """Some settings may have only the first of the rules' scores."""
        return self.rules.score_names

    def adopt(self, world: Any) -> None:
        """Carry on from these tables, which a batch may have played with no Python beside them."""
        self.world = world

    def make(self, agent: str, **figures: Any) -> int:
        """For a tool's handler: apply the call with these figures, and give what the rule returned."""
        call = self.new_call()
        for name, figure in figures.items():
            if isinstance(figure, list | tuple):
                call[name][: len(figure)] = figure
            else:
                call[name] = figure
        if (code := self.rules.apply(self.world, self.agents.index(agent), call)) < 0:
            raise Refusal(self.refusal(agent, code, figures))
        return code

    def new_call(self) -> Any:
        return np.zeros(1, dtype_of(self.rules.call))[0]

    def start(self) -> None:
        world = self.blank()
        self.rules.start(world, signed(self.seed))
        self.adopt(world)

    def redraw(self, seed: int) -> None:
        super().redraw(seed)
        self.rules.redraw(self.world, signed(self.seed))

    def awake(self) -> Sequence[str]:
        agents: Any = np.zeros(len(self.agents), np.int64)
        return [self.agents[agent] for agent in agents[: self.rules.awake(self.world, agents)].tolist()]

    def order(self, awake: Sequence[str]) -> Sequence[str]:
        return awake

    def end_round(self) -> None:
        self.rules.end_round(self.world)

    def total_rewards(self) -> Sequence[float]:
        return self._rewards_and_costs()[0]

    def total_costs(self) -> Sequence[float] | None:
        return self._rewards_and_costs()[1] if self.rules.has_costs else None

    def _rewards_and_costs(self) -> list[list[float]]:
        _bound_totals(self.rules)(self.world, totals := np.zeros((2, len(self.agents))))
        return list(totals.tolist())

    def scores(self) -> dict[str, Json]:
        names = self.score_names
        table: Any = np.zeros((len(self.agents), len(names)))
        self.rules.scores(self.world, table)
        rows = zip(self.agents, table.tolist(), strict=True)
        return {agent: dict(zip(names, row, strict=True)) for agent, row in rows}

    def observe(self, agent: str) -> Floats:
        """The summary or else the features, for a market whose `observation_names` are no more than those."""
        controls = Controls(self, agent)
        return controls.summary(None) if self.plan_names else controls.features(None)

    def executor(self, agent: str) -> Executor | None:
        return Controls(self, agent) if self.plan_names else None

    def decoder(self, agent: str) -> Decoder | None:
        return Controls(self, agent) if self.action_names else None

    def teacher(self, agent: str, actions: ActionKind) -> Callable[[ActionMask], Floats | int] | None:
        controls = Controls(self, agent)
        if actions == "plan":
            return controls.taught_plan if self.rules.teach_plan else None
        return controls.taught_action if self.rules.teach_action else None


@kernel
def _fill_totals(rules: Rules, world: Any, totals: Array[Array[float]]) -> None:
    for agent in range(len(totals[0])):
        totals[0][agent], totals[1][agent] = rules.reward(world, agent), rules.cost(world, agent)


@cache
def _bound_totals(rules: Rules) -> Callable[..., None]:
    return bind(_fill_totals, rules, rules.start)


class Controls(Executor, Decoder):
    """One agent's executor and decoder. They run the kernels on the world itself, and need no view.

    So a player could reach the world through them. A market that keeps secrets from untrusted players gives
    an executor and a decoder of its own, which run the same kernels on a view.
    """

    def __init__(self, market: CompiledMarket[Any], agent: str) -> None:
        self._market, self._agent, self._number = market, agent, market.agents.index(agent)

    def span(self, turn: Turn) -> int:
        return int(self._run("period"))

    def summary(self, view: Any) -> Floats:
        self._run("summarise", summary := np.zeros(len(self._market.summary_names), np.float32))
        return summary

    def follow(self, plan: Floats) -> None:
        self._run("follow", np.array(plan, np.float32))

    def next_call(self, view: Any, script: int = PLANNED) -> Call:
        self._run("next_call", script, call := self._market.new_call())
        return self._market.call_of(self._agent, call)

    def features(self, view: Any) -> Floats:
        return self._observed()[0]

    def mask(self, view: Any) -> ActionMask:
        return self._observed()[1]

    def call(self, view: Any, action: int) -> Call:
        self._run("decode", action, call := self._market.new_call())
        return self._market.call_of(self._agent, call)

    def taught_plan(self, mask: ActionMask) -> Floats:
        self._run("teach_plan", plan := np.zeros(len(self._market.plan_names), np.float32))
        return plan

    def taught_action(self, mask: ActionMask) -> int:
        return int(self._run("teach_action", mask))

    def _observed(self) -> tuple[Floats, ActionMask]:
        features = np.zeros(len(self._market.feature_names), np.float32)
        self._run("observe", features, mask := np.zeros(len(self._market.action_names), np.int8))
        return features, mask

    def _run(self, kernel: str, *arguments: Any) -> Any:
        return getattr(self._market.rules, kernel)(self._market.world, self._number, *arguments)


class Script(Player):
    """One of `rules.scripts`, by its number, as a player on the ordinary loop."""

    reads = frozenset[str]()

    def __init__(self, number: int) -> None:
        self.number = number

    def reset(self, seat: Seat, seed: int) -> None:
        super().reset(seat, seed)
        controls = seat.executor or seat.decoder
        assert isinstance(controls, Controls)
        self._controls = controls

    def act(self, turn: Turn) -> Call:
        return self._controls.next_call(turn.view, self.number)
