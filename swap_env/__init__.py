"""The swap floor: agents trade books for people whose tastes they only partly know."""

from pathlib import Path

from market_core import MarketSpec, register
from swap_env.analysis.charts import charts
from swap_env.analysis.diagnostics import diagnostics
from swap_env.analysis.presentation import PRESENTATION
from swap_env.config import SwapConfig
from swap_env.control.baselines import BASELINES
from swap_env.control.training import TRAINING
from swap_env.market import SwapMarket

SPEC = register(
    MarketSpec(
        SwapMarket,
        SwapConfig,
        seat="person_1",
        headline="true_score",
        baselines=BASELINES,
        training=TRAINING,
        suite=Path(__file__).parent / "control/suite.toml",
        scenarios="swap_env.control.scenarios",
        diagnostics=diagnostics,
        charts=charts,
        presentation=PRESENTATION,
        quick={"people": 6, "laps": 8, "one_awake_in": 3, "calls_per_wake": 4},
        arena={"people": 12},
    )
)
env = SPEC.env
parallel_env = SPEC.parallel_env

__all__ = ["SPEC", "SwapConfig", "env", "parallel_env"]
