"""The learning curve: the policy without its exploration noise, on seeds that are kept for this alone."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_agents.policy_file import Network
from market_core import ActionMask, Chart, Floats, find_market
from market_core.charts import figure_of
from market_core.seeds import FIRST_DERIVED_SEED
from market_files import Output
from market_wrappers.population import Other
from marketzoo.training.recipe import Point, Recipe, seats_in_words
from marketzoo.training.rollouts import play_out

POINTS = 20
FEWEST_SEEDS, MOST_SEEDS = 4, 64
CURVE_FILE = Output("a learning curve", rb"(?s)\A\x89PNG.{0,64}tEXtSoftware\x00marketzoo train")


def validation_seeds(recipe: Recipe) -> range:
    """Half as many as there are training worlds, which keeps the curve cheap beside the training."""
    worlds = (
        recipe.ppo.num_envs // len(recipe.seats) if recipe.ppo else recipe.es.pairs * 2 if recipe.es else 0
    )
    most = find_market(recipe.market).training.get("validation_seeds", MOST_SEEDS)
    return range(FIRST_DERIVED_SEED, FIRST_DERIVED_SEED + min(max(worlds // 2, FEWEST_SEEDS), most))


def validate(recipe: Recipe, policy: Network, steps: int) -> Point:
    seeds = validation_seeds(recipe)
    env = recipe.vector_env(len(seeds))
    market = env.worlds.template
    networks, groups = (
        [policy.of_seat(seat, market.role(seat)) for seat in recipe.seats],
        recipe.groups(market),
    )

    def choose(observations: Floats, masks: ActionMask) -> NDArray[Any]:
        return np.stack([own(observations[:, seat], masks[:, seat]) for seat, own in enumerate(networks)], 1)

    rewards, costs, _ = play_out(env, choose, seeds)
    by_role = {name: rewards[:, np.isin(recipe.seats, seats)].mean() for name, seats in groups.items()}
    return Point(
        steps=steps,
        score=rewards.mean(),
        cost=costs.mean() if env.worlds.has_costs else None,
        by_role=by_role if len(groups) > 1 else {},
    )


def point_is_due(recipe: Recipe, curve: Sequence[Point], steps: int) -> bool:
    return steps >= recipe.steps or steps * POINTS // recipe.steps > curve[-1].steps * POINTS // recipe.steps


def draw_curve(recipe: Recipe, curve: Sequence[Point], rivals: Mapping[str, Other], file: Path) -> None:
    """Each rival is a level line, from the same seeds and with all the learners' seats."""
    from matplotlib.ticker import EngFormatter  # slow to import

    seeds, learner = validation_seeds(recipe), "ES" if recipe.es else "PPO"
    panels: list[tuple[str, Sequence[str], list[float | None]]] = [
        ("reward", recipe.seats, [p.score for p in curve])
    ]
    if curve[0].cost is not None:
        panels.append(("cost", recipe.seats, [point.cost for point in curve]))
    spec = find_market(recipe.market)
    groups = recipe.groups(recipe.population().template)
    panels += [("reward", groups[role], [p.by_role[role] for p in curve]) for role in curve[0].by_role]
    steps = [point.steps for point in curve]
    figure = figure_of(
        [
            Chart(
                f"{learner} as {seats_in_words(seats)} in {spec.name}, seed {recipe.seed}",
                "line",
                steps,
                {learner: values},
                "steps",
                f"{kind} in an episode",
            )
            for kind, seats, values in panels
        ]
    )
    where = " in all these seats" if len(recipe.seats) > 1 else ""
    levels = {name + where: recipe.evaluate(rival, seeds) for name, rival in rivals.items()}
    for axes, (kind, seats, _) in zip(figure.axes, panels, strict=True):
        axes.lines[0].set(marker="o", markersize=3)
        for colour, (name, evaluation) in enumerate(levels.items(), 1):
            level = float(np.mean([evaluation.by_seat[seat][f"summed_{kind}"] for seat in seats]))
            axes.axhline(level, color=f"C{colour}", linestyle="--", linewidth=1, label=name)
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.legend(fontsize="small")
    with CURVE_FILE.replacing(file) as picture:
        figure.savefig(picture, format="png", metadata={"Software": "marketzoo train"})
