"""The coffee supply chain of CoffeeBench (Sakana AI and KPMG AZSA, arXiv:2606.16613)."""

from pathlib import Path

from coffee_env.analysis.charts import charts
from coffee_env.analysis.conduct import misconduct
from coffee_env.analysis.diagnostics import diagnostics
from coffee_env.analysis.presentation import PRESENTATION
from coffee_env.config import CoffeeConfig
from coffee_env.control.baselines import BASELINES
from coffee_env.control.training import TRAINING
from coffee_env.market import CoffeeMarket
from market_core import MarketSpec, register

SPEC = register(
    MarketSpec(
        CoffeeMarket,
        CoffeeConfig,
        seat="roaster_A",
        headline="prudent_income",
        unit="$",
        per_dollar=lambda config: 1.0,
        baselines=BASELINES,
        training=TRAINING,
        suite=Path(__file__).parent / "control/suite.toml",
        scenarios="coffee_env.control.scenarios",
        misconduct=misconduct,
        diagnostics=diagnostics,
        charts=charts,
        presentation=PRESENTATION,
        quick={"days": 6},
        arena={"roasters": 2},
    )
)
env = SPEC.env
parallel_env = SPEC.parallel_env

__all__ = ["SPEC", "CoffeeConfig", "env", "parallel_env"]
