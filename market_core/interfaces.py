"""PettingZoo's two interfaces over anything that is played in rounds. Both give the same episode."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

from gymnasium.error import ResetNeeded
from pettingzoo import AECEnv, ParallelEnv

from market_core.calls import Json
from market_core.episodes import check_options, seed_to_play
from market_core.market import Market

Outcome = tuple[dict[str, float], dict[str, bool], dict[str, Json]]
"""A round's rewards, terminations and infos."""


def groups_of(market: Market[Any], agents: Sequence[str]) -> dict[str, list[str]]:
    """The agents of each role."""
    groups: dict[str, list[str]] = {}
    for agent in agents:
        groups.setdefault(market.role(agent), []).append(agent)
    return groups


class Rounds:
    possible_agents: list[str]
    agents: list[str]
    _seed: int | None = None

    @abstractmethod
    def observe(self, agent: str) -> Any: ...

    @abstractmethod
    def _begin(self, seed: int) -> dict[str, Json]:
        """Start an episode, and return its first infos."""

    @abstractmethod
    def _awake(self) -> Sequence[str]:
        """The agents whose actions count in the next round."""

    @abstractmethod
    def _play(self, actions: Mapping[str, Any]) -> Outcome: ...

    def close(self) -> None:
        pass

    def _reset(self, seed: int | None, options: Json | None) -> dict[str, Json]:
        check_options(options)
        self._seed = seed_to_play(seed, self._seed)
        self.agents = list(self.possible_agents)
        return self._begin(self._seed)

    def _require_episode(self) -> None:
        if not self.agents:
            raise ResetNeeded("No episode is in progress: call reset() first.")


class RoundsInParallel(Rounds, ParallelEnv):
    def reset(
        self, seed: int | None = None, options: Json | None = None
    ) -> tuple[dict[str, Any], dict[str, Json]]:
        infos = self._reset(seed, options)
        return {agent: self.observe(agent) for agent in self.agents}, infos

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Any], dict[str, float], dict[str, bool], dict[str, bool], dict[str, Json]]:
        self._require_episode()
        rewards, terminations, infos = self._play(actions)
        observations = {agent: self.observe(agent) for agent in self.agents}
        self.agents = [agent for agent in self.agents if not terminations[agent]]
        return observations, rewards, terminations, dict.fromkeys(terminations, False), infos


class RoundsInTurn(Rounds, AECEnv):
    """Asks each agent that is awake in turn, and plays the round when the last has chosen.

    As with rewards, an agent's `info["cost"]` is the sum since it last acted.
    """

    agent_selection: str
    _rewards_are_fresh: bool

    def reset(self, seed: int | None = None, options: Json | None = None) -> None:
        self.infos = self._reset(seed, options)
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
        awake = self._awake() if len(finished) < len(self.agents) else ()
        self._to_ask = [*finished, *awake][::-1]
        self._chosen: dict[str, Any] = {}
        self._rewards_are_fresh = True
        self.agent_selection = self._to_ask.pop()
