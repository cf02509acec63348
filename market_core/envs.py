"""PettingZoo's two interfaces over any market. Both give the same episode."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv, ParallelEnv

from market_core.actions import Actions
from market_core.arguments import Layout
from market_core.calls import Json
from market_core.loop import reads_of
from market_core.market import OBSERVATION_LIMIT, Market
from market_core.player import EVERYTHING, Floats, Player, Seat, Turn
from market_core.rendering import RENDER_METADATA, Frame, checked_render_mode, render
from market_core.seeds import next_seed
from market_core.text_space import AnyText

LONGEST_TEXT = 100_000


class _MarketEnv:
    """What the two interfaces share."""

    def __init__(self, market: Market[Any], render_mode: str | None = None, text: bool = False) -> None:
        self.market = market
        self.render_mode = checked_render_mode(render_mode)
        self.text = text
        self.metadata = {
            "name": f"{market.name}_v{market.version}",
            "is_parallelizable": False,
            **RENDER_METADATA,
        }
        self.possible_agents = list(market.agents)
        self.agents: list[str] = []
        self.observation_names = market.observation_names
        self._actions = Actions(market.tools, Layout(market.tables, text=True)) if text else market.actions
        self._action_spaces: dict[str, spaces.Dict] = {}
        self._observation_space = market.observation_space
        if text:
            self._observation_space = spaces.Dict({**market.observation_space, "text": AnyText(LONGEST_TEXT)})
        self._asleep = self._actions.mask(frozenset({market.idle.tool}), {})
        market.reset(0)  # so that seats, scores and spaces can be asked for before the first reset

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

    def close(self) -> None:
        pass

    def _begin(self, seed: int | None) -> dict[str, Json]:
        """Start an episode, and return its first infos."""
        self.market.reset(next_seed(self.market.seed) if seed is None else seed)
        self.agents = list(self.possible_agents)
        self._rewards_given = self._costs_given = dict.fromkeys(self.agents, 0.0)
        return {agent: {**info, "seed": self.market.seed} for agent, info in self._infos().items()}

    def _play(self, actions: Mapping[str, Any]) -> tuple[dict[str, float], dict[str, bool], dict[str, Json]]:
        """Play a round, and return its rewards, terminations and infos."""
        market, day = self.market, self.market.day
        market.play(actions)
        given, self._rewards_given = (
            self._rewards_given,
            dict(zip(market.agents, market.total_rewards(), strict=True)),
        )
        rewards = {agent: self._rewards_given[agent] - given[agent] for agent in self.agents}
        over, dropped = not market.awake(), market.dropped_out()
        if self.render_mode == "human" and (over or market.day != day):
            self.render()
        return rewards, {agent: over or agent in dropped for agent in self.agents}, self._infos()

    def _infos(self) -> dict[str, Json]:
        market, awake = self.market, set(self.market.awake())
        infos: dict[str, Json] = {}
        for agent in self.agents:
            mask = (
                self._actions.mask(market.usable[agent], market.rows(agent))
                if agent in awake
                else self._asleep
            )
            infos[agent] = {"action_mask": mask, "awake": agent in awake}
            if agent in market.results:
                infos[agent]["result"] = market.results[agent]
        if (costs := market.total_costs()) is not None:
            given, self._costs_given = self._costs_given, dict(zip(market.agents, costs, strict=True))
            for agent in self.agents:
                infos[agent]["cost"] = self._costs_given[agent] - given[agent]
        return infos

    def _require_episode(self) -> None:
        if not self.agents:
            raise ResetNeeded("No episode is in progress: call reset() first.")


class MarketParallelEnv(_MarketEnv, ParallelEnv):
    """A step is a round. Sleepers' actions are ignored; `info["awake"]` says whose will count."""

    def reset(
        self, seed: int | None = None, options: Json | None = None
    ) -> tuple[dict[str, Json], dict[str, Json]]:
        infos = self._begin(seed)
        return {agent: self.observe(agent) for agent in self.agents}, infos

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Json], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Json]]:
        self._require_episode()
        rewards, terminations, infos = self._play(actions)
        observations = {agent: self.observe(agent) for agent in self.agents}
        self.agents = [agent for agent in self.agents if not terminations[agent]]
        return observations, rewards, terminations, dict.fromkeys(terminations, False), infos


class MarketAECEnv(_MarketEnv, AECEnv):
    """Asks each agent that is awake in turn, and plays the round when the last has chosen.

    As with rewards, an agent's `info["cost"]` is the sum since it last acted.
    """

    agent_selection: str
    _rewards_are_fresh: bool

    def reset(self, seed: int | None = None, options: Json | None = None) -> None:
        self.infos = self._begin(seed)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict(self.rewards)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict(self.terminations)
        self._open_round()

    def step(self, action: Any) -> None:
        self._require_episode()
        agent = self.agent_selection
        if self._rewards_are_fresh:
            self.rewards, self._rewards_are_fresh = dict.fromkeys(self.agents, 0.0), False
        if self.terminations[agent]:
            self._dismiss(agent, action)
        else:
            self._chosen[agent] = action
            self._cumulative_rewards[agent] = 0.0
        if self._to_ask:
            self.agent_selection = self._to_ask.pop()
        elif self.agents:
            self._close_round()

    def _dismiss(self, agent: str, action: Any) -> None:
        if action is not None:
            raise ValueError(f"{agent} has finished, so its only action is None.")
        self.agents.remove(agent)
        for table in (
            self.rewards,
            self._cumulative_rewards,
            self.terminations,
            self.truncations,
            self.infos,
        ):
            del table[agent]

    def _close_round(self) -> None:
        earlier = self.infos
        self.rewards, self.terminations, self.infos = self._play(self._chosen)
        for agent, reward in self.rewards.items():
            self._cumulative_rewards[agent] += reward
            if "cost" in earlier[agent] and agent not in self._chosen:
                self.infos[agent]["cost"] += earlier[agent]["cost"]
        self._open_round()

    def _open_round(self) -> None:
        finished = [agent for agent in self.agents if self.terminations[agent]]
        self._to_ask = [*finished, *self.market.awake()][::-1]
        self._chosen: dict[str, Any] = {}
        self._rewards_are_fresh = True
        self.agent_selection = self._to_ask.pop()
