"""The best plan that never changes: what a policy must beat to show that it uses what it sees."""

from market_agents.policy_file import Network
from market_core import find_market
from marketzoo.training.evolution import Evolution
from marketzoo.training.recipe import Progress, Recipe
from marketzoo.training.settings import ESSettings

SEARCH = {"net_arch": (), "observed": (), "noise": 0.15, "learning_rate": 0.15}
COMPILED_EFFORT = 40, {"pairs": 32, "episodes": 4}
PLAYED_EFFORT = 16, {"pairs": 8, "episodes": 1}
"""Generations, and the size of each."""


def best_constant_plan(recipe: Recipe, generations: int | None = None) -> Network:
    """For the recipe's seats and opponents, by evolution strategies that read nothing of the observation."""
    spec = find_market(recipe.market)
    usual_generations, size = COMPILED_EFFORT if spec.compiled else PLAYED_EFFORT
    chosen = spec.training.get("es", {}).get("chosen", ("*",))
    settings = ESSettings.checked({**SEARCH, **size, "chosen": chosen})
    search = recipe.model_copy(update={"actions": "plan", "ppo": None, "es": settings, "seed": 0})
    progress = Progress()
    evolution, total = Evolution(search, progress), generations or usual_generations
    for generation in range(total):
        evolution.learn(1 - generation / total)
    return evolution.network()
