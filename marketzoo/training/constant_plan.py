"""The best plan that never changes: what a policy must beat to show that it uses what it sees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import ArrayLike, NDArray

from market_core import CompiledBatch
from market_core.seeds import FIRST_DERIVED_SEED, stream
from market_wrappers import MarketVectorEnv
from market_wrappers.population import Others
from marketzoo.training.rollouts import play_out

ELITE_SHARE = 0.2
FIRST_SPREAD = 0.5
MEMORY = 0.3
"""How much of the last generation's distribution is kept, so that luck does not close the search early."""


@dataclass(frozen=True)
class Effort:
    generations: int
    plans: int
    seeds: int
    """For each plan in each generation."""


COMPILED_EFFORT = Effort(generations=30, plans=64, seeds=8)
PLAYED_EFFORT = Effort(generations=8, plans=20, seeds=2)


class ConstantPlan:
    batched = True

    def __init__(self, plan: ArrayLike) -> None:
        self.plan = np.asarray(plan, np.float64)

    def __call__(self, summaries: ArrayLike) -> NDArray[np.float64]:
        return np.broadcast_to(self.plan, (*np.shape(summaries)[:-1], self.plan.shape[-1]))


def best_constant_plan(
    market: str,
    seat: str | Sequence[str] | None = None,
    others: Others = None,
    settings: Mapping[str, Any] | None = None,
    cost_penalty: float = 0.0,
    effort: Effort | None = None,
) -> ConstantPlan:
    """The cross-entropy method (Rubinstein, 1999) on summed reward, on seeds apart from any evaluation's."""
    learners = 1 if seat is None or isinstance(seat, str) else len(seat)

    def vector_env(worlds: int) -> MarketVectorEnv:
        return MarketVectorEnv(
            market, worlds * learners, seat, others, AutoresetMode.DISABLED, **settings or {}
        )

    if effort is None:
        effort = COMPILED_EFFORT if isinstance(vector_env(1).worlds.batch, CompiledBatch) else PLAYED_EFFORT
    env = vector_env(effort.plans * effort.seeds)
    mean, spread = np.zeros(len(env.plan_names)), np.full(len(env.plan_names), FIRST_SPREAD)
    for generation in range(effort.generations):
        generator = stream(generation, "constant plan")
        plans = generator.normal(mean, spread, (effort.plans, len(mean))).clip(-1, 1)
        seeds = generator.integers(FIRST_DERIVED_SEED, 2 * FIRST_DERIVED_SEED, effort.seeds)
        rows = ConstantPlan(plans.repeat(effort.seeds * learners, axis=0))
        rewards, costs = play_out(env, rows, seeds.tolist() * effort.plans)  # all plans meet the same worlds
        returns = rewards - cost_penalty * costs
        ranking = np.argsort(-returns.reshape(effort.plans, -1).mean(axis=1), kind="stable")
        elite = plans[ranking[: max(2, round(ELITE_SHARE * effort.plans))]]
        # Measured from the old mean, the spread stays wide for as long as the search is moving.
        spread = MEMORY * spread + (1 - MEMORY) * np.sqrt(np.mean((elite - mean) ** 2, axis=0))
        mean = MEMORY * mean + (1 - MEMORY) * elite.mean(axis=0)
    return ConstantPlan(mean)
