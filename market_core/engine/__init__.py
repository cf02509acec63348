"""The compiled engine: a market supplies its tables and kernels, and gets batches of many worlds."""

from market_core.engine.market import CompiledMarket, Script
from market_core.engine.rules import PLANNED, Rules

__all__ = ["PLANNED", "CompiledMarket", "Rules", "Script"]
