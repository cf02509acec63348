"""Adapters between markets and the libraries that train on them."""

from market_agents.plans import PlanPlayer
from market_wrappers.seat_env import SeatEnv
from market_wrappers.vector_env import MarketVectorEnv

__all__ = ["MarketVectorEnv", "PlanPlayer", "SeatEnv"]
