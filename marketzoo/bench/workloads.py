"""The loops that are timed: ours, and the two baselines."""

import random
from itertools import count, cycle
from typing import Any

import gymnasium
import numpy as np
import pettingzoo

from market_agents import make_player
from market_agents.plans import Policy
from market_core import Call, CompiledBatch, MarketSpec, play_episode
from market_core.errors import import_extra
from market_wrappers import MarketVectorEnv
from marketzoo.bench.timing import Work

CARTPOLES = 64
DRAWS_AHEAD = 101


def cartpole_steps() -> Work:
    envs = gymnasium.make_vec("CartPole-v1", CARTPOLES, vectorization_mode="sync")
    envs.reset(seed=0)
    pushes = np.random.default_rng(0).integers(2, size=(50, CARTPOLES))

    def work() -> int:
        for push in pushes:
            envs.step(push)
        return pushes.size

    return work


def tic_tac_toe_steps() -> Work:
    import_extra("pygame", "bench")
    env, chooser = pettingzoo.make("aec", "classic/tictactoe-v3"), random.Random(0)

    def work() -> int:
        env.reset()
        steps = 0
        for _ in env.agent_iter():
            observation, _, terminated, truncated, _ = env.last()
            env.step(
                None if terminated or truncated else chooser.choice(observation["action_mask"].nonzero()[0])
            )
            steps += 1
        return steps

    return work


class AECSteps:
    """Whole episodes of the AEC env. Scripts choose the calls, and `replay` makes their last ones again."""

    def __init__(self, spec: MarketSpec, settings: dict[str, Any]) -> None:
        self._env, self._seed = spec.env(**settings), 0
        self._players = {a: make_player(spec.opponent, spec) for a in self._env.possible_agents}
        self._calls: list[Call | None] = []

    def play(self) -> int:
        env, self._seed, self._calls = self._env, self._seed + 1, []
        env.reset(seed=self._seed)
        for agent, player in self._players.items():
            player.reset(env.seat(agent, player), self._seed)
        for agent in env.agent_iter():
            player = self._players[agent]
            self._calls.append(None if env.last()[2] else player.act(env.turn(agent, player)))
            env.step(self._calls[-1])
        return len(self._calls)

    def replay(self) -> int:
        self._env.reset(seed=self._seed)
        for _, call in zip(self._env.agent_iter(), self._calls, strict=True):
            self._env.last()
            self._env.step(call)
        return len(self._calls)


def episodes(spec: MarketSpec, settings: dict[str, Any]) -> Work:
    """Whole episodes of scripted players, from building the world to its scores, with no journal."""
    seeds = count()

    def work() -> int:
        market = spec.build(**settings)
        play_episode(market, {a: make_player(spec.opponent, spec) for a in market.agents}, next(seeds))
        return 1

    return work


def zero_plans(spec: MarketSpec, settings: dict[str, Any]) -> Policy:
    size = len(spec.build(**settings).plan_names)
    return lambda summaries: np.zeros((len(summaries), size))


class VectorSteps:
    """Whole episodes in every world of a vector env, with the policy, observations and autoresets.

    With no policy for plans, the actions are discrete, and random under the mask.
    """

    def __init__(
        self, spec: MarketSpec, worlds: int, policy: Policy | None, threads: int, settings: dict[str, Any]
    ) -> None:
        actions = "plan" if policy else "discrete"
        self.envs = MarketVectorEnv(
            spec.reference, worlds, autoreset_mode="SameStep", threads=threads, actions=actions, **settings
        )
        self._observations, self._policy = self.envs.reset(seed=0)[0], policy or _masked_random(self.envs)
        self._steps, self._episodes, self._rewards = 0, 0, 0.0

    def __call__(self) -> int:
        steps, first = 0, self._episodes
        while self._episodes - first < self.envs.num_envs:
            self._observations, rewards, ends, _, _ = self.envs.step(
                np.asarray(self._policy(self._observations))
            )
            steps += len(rewards)
            self._rewards += rewards.sum()
            self._episodes += ends.sum()
        self._steps += steps
        return steps

    def note(self) -> str:
        batch = self.envs.worlds.batch
        calls = batch.calls if isinstance(batch, CompiledBatch) else 0
        played = f"{calls / self._steps:.1f} calls a step, " if calls else ""
        return f"{played}mean return {self._rewards / self._episodes:,.2f}"


def _masked_random(envs: MarketVectorEnv) -> Policy:
    """The allowed action with the highest draw. The draws are made ahead, as CartPole's pushes are."""
    shape = (DRAWS_AHEAD, *envs.action_masks().shape)
    draws = cycle(np.random.default_rng(0).integers(1, 256, shape, np.uint8))
    return lambda _: (next(draws) * envs.action_masks()).argmax(axis=1)
