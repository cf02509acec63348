"""Whole episodes in the vector env, for when rewards and costs are enough and scores would only cost time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from market_agents.plans import Policy
from market_wrappers import MarketVectorEnv


def play_out(
    env: MarketVectorEnv, policy: Policy, seeds: Sequence[int]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each row's summed reward and cost. The env's autoreset must be disabled."""
    observations, _ = env.reset(seed=seeds)
    rewards, costs = np.zeros((2, env.num_envs))
    ended = np.zeros(env.num_envs, bool)
    while not ended.all():
        observations, gains, ended, _, info = env.step(np.asarray(policy(observations), np.float32))
        rewards += gains
        costs += info.get("cost", 0.0)
    return rewards, costs
