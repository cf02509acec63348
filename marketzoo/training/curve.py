"""The learning curve."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from market_core import Chart
from market_core.charts import figure_of
from marketzoo.training.comparison import FLOORS, POLICY, Comparison
from marketzoo.training.recipe import Point, Recipe

MOST_POINTS = 100


def draw_curve(recipe: Recipe, curve: Sequence[Point], comparison: Comparison | None, file: Path) -> None:
    """Training episodes, with a level line for each player's evaluation. The floors would flatten it."""
    groups = np.array_split(
        np.array([(point.steps, point.reward, point.cost) for point in curve]), min(len(curve), MOST_POINTS)
    )
    steps, rewards, costs = np.array([group.mean(axis=0) for group in groups]).T
    panels = {"reward": rewards, "cost": costs} if costs.any() else {"reward": rewards}
    title = f"PPO as {' and '.join(recipe.seats)} in {recipe.market.rpartition(':')[2]}, seed {recipe.seed}"
    figure = figure_of(
        [
            Chart(
                title,
                "line",
                steps.tolist(),
                {"training, with noise": values.tolist()},
                "steps",
                f"summed {name}",
            )
            for name, values in panels.items()
        ]
    )
    for axes, name in zip(figure.axes, panels, strict=True):
        axes.lines[0].set_marker("o" if len(steps) == 1 else "")
        if comparison:
            for place, player in enumerate(p for p in comparison.results if p not in FLOORS):
                label = "trained policy" if player == POLICY else player
                level = comparison.mean(player, f"summed_{name}")
                axes.axhline(level, color=f"C{place}", linestyle="--", linewidth=1, label=label)
        axes.legend(fontsize="small")
    figure.savefig(file)
