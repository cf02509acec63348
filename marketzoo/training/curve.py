"""The learning curve: the policy without its exploration noise, on seeds that are kept for this alone."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from market_core import Chart, find_market
from market_core.charts import figure_of
from market_core.seeds import FIRST_DERIVED_SEED
from market_wrappers.worlds import Other
from marketzoo.evaluation import evaluate
from marketzoo.training.recipe import Point, Recipe, seats_in_words

POINTS = 20
FEWEST_SEEDS, MOST_SEEDS = 4, 64


def validate(recipe: Recipe, player: Other, steps: int = 0) -> Point:
    """Half as many episodes as there are training worlds, which keeps it cheap beside the training."""
    count = min(max(recipe.ppo.num_envs // len(recipe.seats) // 2, FEWEST_SEEDS), MOST_SEEDS)
    seeds = range(FIRST_DERIVED_SEED, FIRST_DERIVED_SEED + count)
    figures = evaluate(recipe.market, player, seeds, recipe.seats, recipe.others, recipe.config).figures
    score = figures[find_market(recipe.market).headline].mean()
    return Point(
        steps=steps, score=score, cost=figures["summed_cost"].mean() if "summed_cost" in figures else None
    )


def point_is_due(recipe: Recipe, curve: Sequence[Point], steps: int) -> bool:
    return steps >= recipe.steps or steps * POINTS // recipe.steps > curve[-1].steps * POINTS // recipe.steps


def draw_curve(recipe: Recipe, curve: Sequence[Point], rivals: Mapping[str, Other], file: Path) -> None:
    """Each rival is a level line, from the same seeds."""
    from matplotlib.ticker import EngFormatter  # slow to import

    spec = find_market(recipe.market)
    levels = {name: validate(recipe, rival) for name, rival in rivals.items()}
    labels = {"score": spec.headline + (f" ({spec.unit})" if spec.unit else "")}
    if curve[0].cost is not None:
        labels["cost"] = "summed cost"
    title = f"PPO as {seats_in_words(recipe.seats)} in {spec.name}, seed {recipe.seed}"
    steps = [point.steps for point in curve]
    figure = figure_of(
        [
            Chart(title, "line", steps, {"PPO": [getattr(point, field) for point in curve]}, "steps", label)
            for field, label in labels.items()
        ]
    )
    for axes, field in zip(figure.axes, labels, strict=True):
        axes.lines[0].set(marker="o", markersize=3)
        for colour, (name, level) in enumerate(levels.items(), 1):
            axes.axhline(getattr(level, field), color=f"C{colour}", linestyle="--", linewidth=1, label=name)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.legend(fontsize="small")
    figure.savefig(file)
