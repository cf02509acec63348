"""Stable-Baselines3 on the markets. Importing this module imports torch; importing its package does not."""

from market_core.errors import import_extra

import_extra("stable_baselines3", "rl")

from market_wrappers.sb3_env import MarketVecEnv  # noqa: E402
from market_wrappers.sb3_saving import save_policy  # noqa: E402

__all__ = ["MarketVecEnv", "save_policy"]
