"""The learning curve: the policy without its exploration noise, on seeds that are kept for this alone."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from gymnasium.vector import AutoresetMode

from market_agents.plans import Policy
from market_core import Chart, find_market
from market_core.charts import figure_of
from market_core.seeds import FIRST_DERIVED_SEED
from market_wrappers import MarketVectorEnv
from market_wrappers.population import Other
from marketzoo.evaluation import evaluate
from marketzoo.training.recipe import Point, Recipe, seats_in_words
from marketzoo.training.rollouts import play_out

POINTS = 20
FEWEST_SEEDS, MOST_SEEDS = 4, 64


def validation_seeds(recipe: Recipe) -> range:
    """Half as many as there are training worlds, which keeps the curve cheap beside the training."""
    count = min(max(recipe.ppo.num_envs // len(recipe.seats) // 2, FEWEST_SEEDS), MOST_SEEDS)
    return range(FIRST_DERIVED_SEED, FIRST_DERIVED_SEED + count)


def validate(recipe: Recipe, policy: Policy, steps: int) -> Point:
    seeds = validation_seeds(recipe)
    rows = len(seeds) * len(recipe.seats)
    env = MarketVectorEnv(
        recipe.market, rows, recipe.seats, recipe.others, AutoresetMode.DISABLED, **recipe.config
    )
    rewards, costs = play_out(env, policy, seeds)
    return Point(steps=steps, score=rewards.mean(), cost=costs.mean() if env.worlds.has_costs else None)


def point_is_due(recipe: Recipe, curve: Sequence[Point], steps: int) -> bool:
    return steps >= recipe.steps or steps * POINTS // recipe.steps > curve[-1].steps * POINTS // recipe.steps


def draw_curve(recipe: Recipe, curve: Sequence[Point], rivals: Mapping[str, Other], file: Path) -> None:
    """Each rival is a level line, from the same seeds."""
    from matplotlib.ticker import EngFormatter  # slow to import

    levels = {
        name: evaluate(
            recipe.market, rival, validation_seeds(recipe), recipe.seats, recipe.others, recipe.config
        )
        for name, rival in rivals.items()
    }
    panels: dict[str, list[float | None]] = {"reward": [point.score for point in curve]}
    if curve[0].cost is not None:
        panels["cost"] = [point.cost for point in curve]
    title = f"PPO as {seats_in_words(recipe.seats)} in {find_market(recipe.market).name}, seed {recipe.seed}"
    steps = [point.steps for point in curve]
    figure = figure_of(
        [
            Chart(title, "line", steps, {"PPO": values}, "steps", f"{kind} in an episode")
            for kind, values in panels.items()
        ]
    )
    for axes, kind in zip(figure.axes, panels, strict=True):
        axes.lines[0].set(marker="o", markersize=3)
        for colour, (name, evaluation) in enumerate(levels.items(), 1):
            level = evaluation.figures[f"summed_{kind}"].mean()
            axes.axhline(level, color=f"C{colour}", linestyle="--", linewidth=1, label=name)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.legend(fontsize="small")
    figure.savefig(file)
