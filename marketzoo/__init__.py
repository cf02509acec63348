"""Market environments for Gymnasium and PettingZoo. Importing this package registers their ids."""

from importlib.metadata import version

from market_agents import make_player as player
from marketzoo.conversation import text_env
from marketzoo.records import find_records
from marketzoo.runner import fork_episode, replay_episode, run_episode
from marketzoo.stats.results import load_results

__version__ = version("marketzoo")

__all__ = [
    "__version__",
    "find_records",
    "fork_episode",
    "load_results",
    "player",
    "replay_episode",
    "run_episode",
    "text_env",
]
