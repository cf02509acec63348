"""A fleet of vending machines, after AutoVend (Shi et al., arXiv:2610.36980)."""

from collections.abc import Callable

from market_agents import plain_baseline
from market_core import MarketSpec, Player, register
from vending_env.analysis.charts import charts
from vending_env.batch.vector import VendingBatch
from vending_env.config import VendingConfig
from vending_env.control.baselines import Heuristic, markup
from vending_env.control.oracle import Oracle
from vending_env.control.training import TRAINING
from vending_env.guardrails import guarded
from vending_env.guardrails.careless import Careless
from vending_env.market import OPERATOR, VendingMarket

BASELINES: dict[str, Callable[..., Player]] = {
    "heuristic": plain_baseline(Heuristic),
    "markup": markup,
    "oracle": plain_baseline(Oracle),
    "careless": plain_baseline(Careless),
    "guarded": guarded,
}
SPEC = register(
    MarketSpec(
        VendingMarket,
        VendingConfig,
        seat=OPERATOR,
        headline="net_assets",
        unit="¥",
        per_dollar=lambda config: float(config["per_dollar"]),
        baselines=BASELINES,
        compiled=VendingBatch,
        training=TRAINING,
        charts=charts,
        quick={"days": 8, "machines": 3, "products": 40},
    )
)
env = SPEC.env
parallel_env = SPEC.parallel_env

__all__ = ["VendingConfig", "env", "parallel_env"]
