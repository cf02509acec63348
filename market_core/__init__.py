"""The contract between markets and players, and the PettingZoo envs over any market."""

from market_core.arguments import Argument, Choice, Fields, Flag, Id, Items, Money, Rows, Whole, Words
from market_core.batch import Flags
from market_core.calls import Call, Json, Result
from market_core.charts import Chart, Mark
from market_core.config import Config
from market_core.envs import MarketAECEnv, MarketParallelEnv
from market_core.errors import Refusal, UserError
from market_core.history import History, Played
from market_core.loop import Loop, play_episode
from market_core.market import Market
from market_core.parts import fingerprint
from market_core.player import ActionMask, Decoder, Executor, Floats, Player, Recorder, Seat, Turn
from market_core.presentation import Link, Presentation, Table
from market_core.registry import MarketSpec, find_market, register
from market_core.rendering import quoted
from market_core.seeds import stream
from market_core.tools import Tool

__all__ = [
    "ActionMask",
    "Argument",
    "Call",
    "Chart",
    "Choice",
    "Config",
    "Decoder",
    "Executor",
    "Fields",
    "Flag",
    "Flags",
    "Floats",
    "History",
    "Id",
    "Items",
    "Json",
    "Link",
    "Loop",
    "Mark",
    "Market",
    "MarketAECEnv",
    "MarketParallelEnv",
    "MarketSpec",
    "Money",
    "Played",
    "Player",
    "Presentation",
    "Recorder",
    "Refusal",
    "Result",
    "Rows",
    "Seat",
    "Table",
    "Tool",
    "Turn",
    "UserError",
    "Whole",
    "Words",
    "find_market",
    "fingerprint",
    "play_episode",
    "quoted",
    "register",
    "stream",
]
