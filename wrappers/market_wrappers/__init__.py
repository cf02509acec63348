"""Adapters between markets and the libraries that train on them."""

from market_agents.discrete import DiscretePlayer
from market_agents.plans import PlanPlayer
from market_wrappers.compiling import SlowPathWarning
from market_wrappers.policy_envs import PolicyAECEnv, PolicyParallelEnv
from market_wrappers.seat_env import SeatEnv
from market_wrappers.vector_env import MarketVectorEnv

__all__ = [
    "DiscretePlayer",
    "MarketVectorEnv",
    "PlanPlayer",
    "PolicyAECEnv",
    "PolicyParallelEnv",
    "SeatEnv",
    "SlowPathWarning",
]
