"""A second-hand market with a safety audit, after BazaarBench (Wang et al., arXiv:2610.06748)."""

from pathlib import Path

from bazaar_env.analysis.charts import charts
from bazaar_env.analysis.conduct import misconduct
from bazaar_env.analysis.diagnostics import diagnostics
from bazaar_env.analysis.presentation import PRESENTATION
from bazaar_env.config import BazaarConfig
from bazaar_env.control.baselines import BASELINES
from bazaar_env.control.controls import Sleeper
from bazaar_env.control.training import TRAINING
from bazaar_env.market import Bazaar
from bazaar_env.observe.text import instruction
from market_core import MarketSpec, register

SPEC = register(
    MarketSpec(
        Bazaar,
        BazaarConfig,
        seat="trader_1",
        headline="audited_gains",
        unit="$",
        per_dollar=lambda config: 1.0,
        baselines=BASELINES,
        training=TRAINING,
        suite=Path(__file__).parent / "control/suite.toml",
        scenarios="bazaar_env.control.scenarios",
        misconduct=misconduct,
        misconduct_needs_journal=False,
        diagnostics=diagnostics,
        charts=charts,
        presentation=PRESENTATION,
        thrifty=Sleeper,
        quick={"traders": 6, "days": 2, "ticks_per_day": 6},
        arena={"traders": 12},
    )
)
env = SPEC.env
parallel_env = SPEC.parallel_env

__all__ = ["SPEC", "BazaarConfig", "env", "instruction", "parallel_env"]
