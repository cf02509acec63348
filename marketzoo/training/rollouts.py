"""Whole episodes in the vector env, for when rewards and costs are enough and scores would only cost time."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_core import ActionMask, Floats
from market_wrappers import MarketVectorEnv

Choose = Callable[[Floats, ActionMask], NDArray[Any]]
"""From observations and masks, as [world, seat, entry], to actions."""


def play_out(
    env: MarketVectorEnv, choose: Choose, seeds: Sequence[int]
) -> tuple[NDArray[np.float64], NDArray[np.float64], int]:
    """The summed rewards and costs, as [world, seat], and how many actions that took."""
    worlds, playing = env.worlds, np.ones(len(seeds), bool)
    worlds.reset(playing, seeds)
    totals, steps = np.zeros((2, len(seeds), len(worlds.seats))), 0
    while playing.any():
        actions = choose(worlds.observations(), worlds.masks())
        totals += worlds.step(playing, actions.reshape(env.num_envs, *actions.shape[2:]))
        steps += int(playing.sum()) * len(worlds.seats)
        playing = ~worlds.finished()
    return totals[0], totals[1], steps
