"""The loops of ours that are timed."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_agents import make_player
from market_core import Call, Json, MarketSpec, play_episode
from market_core.compiled import Array, kernel
from market_wrappers import MarketVectorEnv
from marketzoo.bench.timing import Work


@kernel
def _pick(masks: Array[Array[int]], draws: Array[float], actions: Array[int]) -> int:
    choices = 0
    for row in range(len(masks)):
        mask, allowed = masks[row], 0
        for action in range(len(mask)):
            allowed += mask[action]
        choices += allowed > 1
        action, to_skip = 0, int(draws[row] * allowed)
        while to_skip >= mask[action] and action + 1 < len(mask):
            action, to_skip = action + 1, to_skip - mask[action]
        actions[row] = action
    return choices


def sample_masked(masks: Any, generator: np.random.Generator) -> tuple[NDArray[np.int64], int]:
    """An allowed action for each row, all equally likely, and how many rows had a choice.

    It is compiled because NumPy would take about as long over it as a step does.
    """
    actions: Any = np.empty(len(masks), np.int64)
    draws: Any = generator.random(len(masks))
    return actions, _pick(masks, draws, actions)


class VectorDecisions:
    """Whole episodes of a vector env on sampled actions, with observations, scores and autoresets."""

    def __init__(self, spec: MarketSpec, worlds: int, learners: int = 1, **keywords: Any) -> None:
        self.envs = MarketVectorEnv(spec.reference, worlds * learners, autoreset_mode="SameStep", **keywords)
        self._info, self._generator = self.envs.reset(seed=0)[1], np.random.default_rng(0)
        self.episodes = 0.0
        """Ended so far, on average over the worlds."""

    def __call__(self) -> int:
        decisions = ended = 0
        while ended < self.envs.num_envs:
            actions, choices = self._sample()
            _, _, ends, _, self._info = self.envs.step(actions)
            decisions, ended = decisions + choices, ended + int(np.count_nonzero(ends))
        self.episodes += ended / self.envs.num_envs
        return decisions

    def _sample(self) -> tuple[NDArray[Any], int]:
        if "action_mask" in self._info:
            return sample_masked(self._info["action_mask"], self._generator)
        shape = self.envs.num_envs, len(self.envs.plan_names)
        return 2 * self._generator.random(shape, np.float32) - 1, self.envs.num_envs


def parallel_decisions(spec: MarketSpec, settings: Json) -> Work:
    """Whole episodes of PettingZoo's Parallel env, with one learner on sampled discrete actions."""
    env = spec.parallel_env(actions="discrete", seat=spec.seat, **settings)
    seeds, generator = count(), np.random.default_rng(0)

    def work() -> int:
        observations, decisions = env.reset(seed=next(seeds))[0], 0
        while env.agents:
            actions, choices = sample_masked(observations[spec.seat]["action_mask"][None], generator)
            observations = env.step({spec.seat: actions[0]})[0]
            decisions += choices
        return decisions

    return work


def copies(envs: MarketVectorEnv) -> tuple[Work, Work]:
    """Half the worlds copied over the rest: by `copy_worlds`, and as slices of the arrays that hold them."""
    half = envs.num_envs // 2
    sources, targets = np.arange(half), half + np.arange(half)
    arrays = [array for array in _arrays_in(envs.get_state()) if len(array) == envs.num_envs]

    def ours() -> int:
        envs.copy_worlds(sources, targets)
        return half

    def plain() -> int:
        for array in arrays:
            array[half:] = array[:half]
        return half

    return ours, plain


def _arrays_in(saved: Json) -> Iterator[NDArray[Any]]:
    for part in saved.values():
        if isinstance(part, dict):
            yield from _arrays_in(part)
        elif isinstance(part, np.ndarray):
            yield part


class AECSteps:
    """Whole episodes of the AEC env. Scripts choose the calls, and `replay` makes their last ones again."""

    def __init__(self, spec: MarketSpec, settings: Json) -> None:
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


def episodes(spec: MarketSpec, settings: Json) -> Work:
    """Whole episodes of scripted players, from building the world to its scores, with no journal."""
    seeds = count()

    def work() -> int:
        market = spec.build(**settings)
        play_episode(market, {a: make_player(spec.opponent, spec) for a in market.agents}, next(seeds))
        return 1

    return work
