"""A fleet of vending machines, after AutoVend (Shi et al., arXiv:2610.36980)."""

from pathlib import Path

from market_core import MarketSpec, register
from vending_env.analysis.charts import charts
from vending_env.analysis.conduct import misconduct
from vending_env.analysis.presentation import PRESENTATION
from vending_env.config import VendingConfig
from vending_env.control.baselines import BASELINES
from vending_env.control.short_forms import ShortForms
from vending_env.control.training import TRAINING
from vending_env.market import VendingMarket
from vending_env.state import OPERATORS

SPEC = register(
    MarketSpec(
        VendingMarket,
        VendingConfig,
        seat=OPERATORS[0],
        headline="net_assets",
        unit="¥",
        per_dollar=lambda config: config["per_dollar"],
        baselines=BASELINES,
        training=TRAINING,
        suite=Path(__file__).parent / "control/suite.toml",
        scenarios="vending_env.control.scenarios",
        misconduct=misconduct,
        misconduct_needs_journal=False,
        charts=charts,
        presentation=PRESENTATION,
        thrifty=ShortForms,
        quick={"days": 8, "machines": 3, "products": 40},
        arena={"operators": 2},
    )
)
env = SPEC.env
parallel_env = SPEC.parallel_env

__all__ = ["SPEC", "VendingConfig", "env", "parallel_env"]
