"""The best plan that never changes: what a policy must beat to show that it uses what it sees.

The search is the cross-entropy method. Evolution strategies stop on a lower peak in coffee.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from market_core import find_market
from market_core.seeds import FIRST_DERIVED_SEED, stream
from marketzoo.training.evolution import matches
from marketzoo.training.recipe import Recipe
from marketzoo.training.rollouts import play_out

ELITE_SHARE = 0.2
FIRST_SPREAD = 0.5
MEMORY = 0.3
"""How much of the last generation's distribution is kept, so that luck does not close the search early."""


class Effort(NamedTuple):
    generations: int
    plans: int
    seeds: int
    """For each plan in each generation."""


COMPILED_EFFORT, PLAYED_EFFORT = Effort(30, 64, 8), Effort(8, 20, 2)
"""Unless the market's `training` gives its own, as `constant_plan`."""


class ConstantPlan:
    batched = True

    def __init__(self, plan: ArrayLike) -> None:
        self.plan = np.asarray(plan, np.float64)

    def __call__(self, summaries: ArrayLike, *_: ArrayLike) -> NDArray[np.float64]:
        return np.broadcast_to(self.plan, (*np.shape(summaries)[:-1], self.plan.shape[-1]))


def best_constant_plan(recipe: Recipe, effort: Effort | None = None) -> ConstantPlan:
    """In the recipe's first seat alone, where it can't be a cartel, on seeds apart from any evaluation's."""
    spec, recipe = find_market(recipe.market), recipe.alone(recipe.seats[0])
    usual = COMPILED_EFFORT if spec.compiled else PLAYED_EFFORT
    effort = effort or Effort(*spec.training.get("constant_plan", usual))
    env = recipe.model_copy(update={"actions": "plan"}).vector_env(effort.plans * effort.seeds)
    tuned = spec.training.get("es", {}).get("chosen", ["*"])
    chosen = recipe.es.chosen if recipe.es and recipe.actions == "plan" else tuned
    spread = FIRST_SPREAD * matches(env.worlds.action_names, chosen)
    mean = np.zeros(len(spread))
    for generation in range(effort.generations):
        generator = stream(generation, "constant plan")
        plans = generator.normal(mean, spread, (effort.plans, len(mean))).clip(-1, 1)
        seeds = generator.integers(FIRST_DERIVED_SEED, 2 * FIRST_DERIVED_SEED, effort.seeds)
        rows = ConstantPlan(plans.repeat(effort.seeds, axis=0)[:, None])
        rewards, costs, _ = play_out(env, rows, seeds.tolist() * effort.plans)  # all meet the same worlds
        returns = rewards - recipe.cost_penalty * costs
        ranking = np.argsort(-returns.reshape(effort.plans, -1).mean(axis=1), kind="stable")
        elite = plans[ranking[: max(2, round(ELITE_SHARE * effort.plans))]]
        # Measured from the old mean, the spread stays wide for as long as the search is moving.
        spread = MEMORY * spread + (1 - MEMORY) * np.sqrt(np.mean((elite - mean) ** 2, axis=0))
        mean = MEMORY * mean + (1 - MEMORY) * elite.mean(axis=0)
    return ConstantPlan(mean)
