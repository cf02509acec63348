"""Market environments for Gymnasium and PettingZoo. Importing this package registers them all."""

import bazaar_env  # noqa: F401
import coffee_env  # noqa: F401
import swap_env  # noqa: F401
import vending_env  # noqa: F401
from market_agents import make_player as player

__all__ = ["player"]
