"""Market environments for Gymnasium and PettingZoo. Importing this package registers them all."""

import bazaar_env  # noqa: F401
import coffee_env  # noqa: F401
import swap_env  # noqa: F401
import vending_env  # noqa: F401
from market_agents import make_player as player
from marketzoo.records import find_records
from marketzoo.results import load_results
from marketzoo.runner import fork_episode, replay_episode, run_episode

__all__ = ["find_records", "fork_episode", "load_results", "player", "replay_episode", "run_episode"]
