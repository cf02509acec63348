"""CoffeeBench 2.0 (Sakana AI and KPMG AZSA), as its differences from the first version.

Its records extend the first's, so the first's kernels compile for them too. Each function that is marked
`@overrides` takes the place of one of those kernels.
"""

from pathlib import Path

from coffee_env.analysis.conduct import misconduct
from coffee_env.v2.analysis.diagnostics import diagnostics
from coffee_env.v2.analysis.presentation import PRESENTATION, charts
from coffee_env.v2.config import Coffee2Config
from coffee_env.v2.control.baselines import BASELINES
from coffee_env.v2.control.training import TRAINING
from coffee_env.v2.market import Coffee2Market
from market_core import MarketSpec, register

SPEC = register(
    MarketSpec(
        Coffee2Market,
        Coffee2Config,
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

__all__ = ["SPEC", "Coffee2Config", "env", "parallel_env"]
