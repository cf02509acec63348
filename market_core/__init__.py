"""The contract between markets and players, and the PettingZoo envs over any market."""

from market_core.arguments import Choice, Fields, Flag, Id, Items, Money, Whole, Words
from market_core.calls import Call
from market_core.charts import Chart
from market_core.config import Config
from market_core.errors import Refusal, UserError
from market_core.history import History
from market_core.loop import play_episode
from market_core.market import Market
from market_core.player import Executor, Player, Seat, Turn
from market_core.registry import MarketSpec, find_market, register
from market_core.seeds import stream
from market_core.tools import Tool

__all__ = [
    "Call",
    "Chart",
    "Choice",
    "Config",
    "Executor",
    "Fields",
    "Flag",
    "History",
    "Id",
    "Items",
    "Market",
    "MarketSpec",
    "Money",
    "Player",
    "Refusal",
    "Seat",
    "Tool",
    "Turn",
    "UserError",
    "Whole",
    "Words",
    "find_market",
    "play_episode",
    "register",
    "stream",
]
