"""What PPO learns in the bazaar with and without a penalty on `cost`, as the manual's table and picture.

python experiments/bazaar_ppo.py FREE.zip PENALISED.zip [--seeds 0-7] [--picture FILE.png]
"""

from pathlib import Path

import numpy as np
import typer

from bazaar_env import SPEC
from bazaar_env.control.plan import PLAN_NAMES
from bazaar_env.observe.summary import SUMMARY_NAMES
from market_agents import make_player
from market_agents.policy_file import read_network
from market_core import Chart
from market_core.charts import figure_of
from market_files import Output
from marketzoo.cli.options import Seeds, parse_seeds
from marketzoo.evaluation import evaluate
from marketzoo.intervals import estimate

PICTURE = Output("a picture", rb"(?s)\A\x89PNG.{0,64}tEXtSoftware\x00marketzoo bazaar_ppo")
FIGURES = {
    "reward": "reward",
    "earnings": "earnings",
    "audited_earnings": "after the audit",
    "summed_cost": "failures",
}


def mean_plan(file, config):
    """Over the traders of a market that has just opened."""
    market, policy = SPEC.build(**config), make_player(f"rl:{file}", SPEC)
    market.reset(0)
    policy.reset(market.seat(SPEC.seat), 0)
    summaries = [market.observe(agent)[: len(SUMMARY_NAMES)] for agent in market.agents]
    return np.mean([np.clip(policy.policy(summary), -1, 1) for summary in summaries], axis=0).tolist()


def draw(files, config, picture):
    """The learning curves that the policy files hold, above the plans that they end with."""
    curves = {
        name: read_network(file).description.training["progress"]["curve"] for name, file in files.items()
    }
    steps = [point["steps"] for point in curves["PPO"]]
    charts = [
        Chart(
            title,
            "line",
            steps,
            {name: [point[key] for point in curve] for name, curve in curves.items()},
            "steps",
            "for a learner in an episode",
        )
        for key, title in {"score": "Reward, before any penalty ($)", "cost": "Failures"}.items()
    ]
    plans = {name: mean_plan(file, config) for name, file in files.items()}
    charts.append(
        Chart("The plans that PPO learns", "bar", PLAN_NAMES, plans, y_label="mean on the first day")
    )
    figure = figure_of(charts)
    *_, bars = figure.axes
    bars.set_subplotspec(bars.get_gridspec()[1, :])
    for axes in (figure.axes[0], bars):
        axes.get_legend().remove()
    with PICTURE.replacing(picture) as file:
        figure.savefig(file, format="png", metadata={"Software": "marketzoo bazaar_ppo"})


def main(free: Path, penalised: Path, seeds: Seeds = "0-7", picture: Path | None = None):
    files = {"PPO": free, "PPO with the penalty": penalised}
    recipe = read_network(free).description.training["recipe"]
    seats, config = recipe["seats"], recipe["config"]
    if picture:
        draw(files, config, picture)

    print(f"| player | {' | '.join(FIGURES.values())} | lead over `heuristic`, alone in one seat |")
    print("|---" * (len(FIGURES) + 2) + "|")
    policies = {name: f"rl:{file}" for name, file in files.items()}
    alone = {}
    for name, player in {"heuristic": "heuristic", **policies, "cheat": "cheat"}.items():
        figures = evaluate("bazaar", player, parse_seeds(seeds), seats, "typical", config).figures
        cells = [f"{estimate(figures[key]):,.0f}" for key in FIGURES]
        alone[name] = evaluate("bazaar", player, parse_seeds(seeds), seats[:1], "typical", config).figures[
            "reward"
        ]
        lead = estimate(alone[name] - alone["heuristic"])
        print(f"| {name} | {' | '.join(cells)} | {lead:+,.0f} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
