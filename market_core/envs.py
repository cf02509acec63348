"""The PettingZoo envs in which every agent makes calls."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces

from market_core.actions import Actions
from market_core.arguments import Layout
from market_core.calls import Json
from market_core.episodes import as_numbers, score_names
from market_core.interfaces import Outcome, Rounds, RoundsInParallel, RoundsInTurn, groups_of
from market_core.loop import reads_of
from market_core.market import OBSERVATION_LIMIT, Market
from market_core.player import EVERYTHING, Floats, Player, Seat, Turn
from market_core.rendering import RENDER_METADATA, Frame, checked_render_mode, render
from market_core.spaces import AnyText

LONGEST_TEXT = 100_000


class _MarketEnv(Rounds):
    """What the two interfaces share."""

    def __init__(self, market: Market[Any], render_mode: str | None = None, text: bool = False) -> None:
        self.market = market
        self.render_mode = checked_render_mode(render_mode)
        self.text = text
        self.metadata = {
            "name": f"{market.name}_v0",
            "is_parallelizable": False,
            **RENDER_METADATA,
        }
        self.possible_agents = list(market.agents)
        self.agents = []
        self.groups = groups_of(market, market.agents)
        self.observation_names = market.observation_names
        self._actions = Actions(market.tools, Layout(market.tables, text=True)) if text else market.actions
        self._action_spaces: dict[str, spaces.Dict] = {}
        self._observation_space = market.observation_space
        if text:
            self._observation_space = spaces.Dict({**market.observation_space, "text": AnyText(LONGEST_TEXT)})
        market.reset(0)  # so that seats, scores and spaces can be asked for before the first reset
        asleep = self._actions.mask(frozenset({market.idle.tool}), {})
        own: Json = {"awake": False, "action_mask": asleep, "result": None, "seed": 0}
        self._score_names = [name for name in score_names(market) if name not in own]
        self._sleepers_info = dict.fromkeys(self._score_names, 0.0) | own

    def observation_space(self, agent: str) -> spaces.Dict:
        return self._observation_space

    def action_space(self, agent: str) -> spaces.Dict:
        if agent not in self._action_spaces:
            self._action_spaces[self.market.checked_agent(agent)] = self._actions.space()
        return self._action_spaces[agent]

    @cached_property
    def state_space(self) -> spaces.Box:
        return spaces.Box(-OBSERVATION_LIMIT, OBSERVATION_LIMIT, self.state().shape, np.float32)

    def observe(self, agent: str) -> Json:
        if self.text:
            return {"observation": self.market.observe(agent), "text": self.describe(agent)}
        return {"observation": self.market.observe(agent)}

    def describe(self, agent: str) -> str:
        """The agent's observation as text."""
        return self.market.describe(self.market.checked_agent(agent))[:LONGEST_TEXT]

    def seat(self, agent: str, player: Player | None = None) -> Seat:
        """What `Player.reset` takes. Name the player, and only what it reads is built."""
        seat = self.market.seat(agent, reads_of(player) if player else EVERYTHING)
        return replace(seat, observation_space=self._observation_space)

    def turn(self, agent: str, player: Player | None = None) -> Turn:
        """What `Player.act` takes. Name the player, and only what it reads is built."""
        return self.market.turn(self.market.checked_agent(agent), reads_of(player) if player else EVERYTHING)

    def scores(self) -> dict[str, Json]:
        return self.market.scores()

    def state(self) -> Floats:
        return self.market.state()

    def render(self) -> Frame:
        return render(self.market, self.render_mode)

    def _begin(self, seed: int) -> dict[str, Json]:
        self.market.reset(seed)
        self._sleepers_info["seed"] = self.market.seed
        self._rewards_given = self._costs_given = dict.fromkeys(self.agents, 0.0)
        return self._infos(finished=())

    def _awake(self) -> Sequence[str]:
        return self.market.awake()

    def _play(self, actions: Mapping[str, Any]) -> Outcome:
        market, day = self.market, self.market.day
        market.play(actions)
        given, totals = self._rewards_given, dict(zip(market.agents, market.total_rewards(), strict=True))
        rewards, self._rewards_given = {agent: totals[agent] - given[agent] for agent in self.agents}, totals
        over = not market.awake()
        gone = market.agents if over else market.dropped_out()
        finished = [agent for agent in gone if agent in rewards] if gone else ()
        if self.render_mode == "human" and (over or market.day != day):
            self.render()
        terminations = dict.fromkeys(rewards, False)
        for agent in finished:
            terminations[agent] = True
        return rewards, terminations, self._infos(finished)

    def _infos(self, finished: Collection[str]) -> dict[str, Json]:
        """With the same keys all through an episode, because trainers store them in arrays."""
        market = self.market
        infos: dict[str, Json] = {}
        scores = market.scores() if finished else {}
        for agent in self.agents:
            info = infos[agent] = self._sleepers_info.copy()
            info["result"] = market.results.get(agent) or {"ok": True}
        for agent in market.awake():
            mask = self._actions.mask_by_counts(market.usable[agent], market.row_counts(agent))
            infos[agent]["awake"], infos[agent]["action_mask"] = True, mask
        for agent in finished:
            infos[agent].update(
                zip(self._score_names, as_numbers(scores[agent], self._score_names), strict=True)
            )
        if (costs := market.total_costs()) is not None:
            given, self._costs_given = self._costs_given, dict(zip(market.agents, costs, strict=True))
            for agent in self.agents:
                infos[agent]["cost"] = self._costs_given[agent] - given[agent]
        return infos


class MarketParallelEnv(_MarketEnv, RoundsInParallel):
    """A step is a round. Sleepers' actions are ignored; `info["awake"]` says whose will count."""


class MarketAECEnv(_MarketEnv, RoundsInTurn):
    """Asks each agent that is awake in turn. Its `info["cost"]` is the sum since it last acted."""
