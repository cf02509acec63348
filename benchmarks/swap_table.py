"""The study's table on generated people, and efficiency against agreement.

python benchmarks/swap_table.py     prints the tables in docs/swap.md and draws docs/images/swap_agreement.png
"""

from pathlib import Path

from market_agents import make_player
from market_core import Chart, play_episode
from market_core.calls import Json
from market_core.charts import figure_of
from marketzoo.cli.terminal import print_table
from swap_env import SPEC
from swap_env.analysis.diagnostics import TABLE, floor_table

POOLS = (115, 57, 12, 8, 6)
USUAL_POOL = (57,)
SEEDS = range(20)
"""The generator was calibrated on seeds from 1000."""
PUBLISHED = {
    "optimum": 0.89,
    "ttc": 0.82,
    "optimum_from_estimates": 0.60,
    "ttc_from_estimates": 0.60,
    "true_score": 0.55,
    "optimum_on_estimates": 0.95,
    "preference_loss": 0.29,
    "bargaining_loss": 0.05,
    "agreement": 0.61,
}
ROWS = TABLE | {name: name.replace("_", " ") for name in ("preference_loss", "bargaining_loss", "agreement")}
AGREEMENTS = (50, 55, 61, 70, 80, 90, 100)
PLOT = Path(__file__).parent.parent / "docs" / "images" / "swap_agreement.png"


def people_after(player: str, pools: tuple[int, ...] = POOLS, **settings: object) -> list[Json]:
    """Everyone's scores, from a floor of this player for each pool and seed."""
    people: list[Json] = []
    for size in pools:
        market = SPEC.build(people=size, **settings)
        for seed in SEEDS:
            people += play_episode(
                market, {a: make_player(player, SPEC) for a in market.agents}, seed
            ).values()
    return people


def study_table() -> None:
    by_pool = [people_after("heuristic", (size,)) for size in POOLS]
    tables = [floor_table([person for people in by_pool for person in people]), *map(floor_table, by_pool)]
    rows = [
        [
            label,
            f"{PUBLISHED[name]:.2f}" if name in PUBLISHED else "",
            *(f"{each[name]:.3f}" for each in tables),
        ]
        for name, label in ROWS.items()
    ]
    print_table("Heuristic floors", ["", "published", "everyone", *map(str, POOLS)], rows)


def players_table() -> None:
    columns = ("estimated_score", "true_score", "fairness")
    tables = {
        player: floor_table(people_after(player, USUAL_POOL))
        for player in ("passive", "random", "heuristic:ruthless", "heuristic:prosocial")
    }
    rows = [[player, *(f"{table[name]:.3f}" for name in columns)] for player, table in tables.items()]
    print_table("Floors of 57", ["player", *columns], rows)


def estimators_table() -> None:
    columns = ("agreement", "optimum_from_estimates")
    tables = {
        estimator: floor_table(people_after("passive", estimator=estimator, laps=1))
        for estimator in ("random", "popularity", "collaborative", "noisy", "truth")
    }
    rows = [[estimator, *(f"{table[name]:.3f}" for name in columns)] for estimator, table in tables.items()]
    print_table("Estimators", ["estimator", *columns], rows)


def agreement_plot() -> None:
    tables = [
        floor_table(people_after("heuristic", USUAL_POOL, agreement=percent / 100)) for percent in AGREEMENTS
    ]
    lines = {
        "optimum, from true rankings": "optimum",
        "optimum, from estimates": "optimum_from_estimates",
        "the heuristic's floor": "true_score",
        "Top Trading Cycles, from estimates": "ttc_from_estimates",
    }
    series = {label: [table[name] for table in tables] for label, name in lines.items()}
    chart = Chart(
        "Efficiency against agreement, in pools of 57",
        "line",
        AGREEMENTS,
        series,
        "pairwise agreement, %",
        "true score",
    )
    figure = figure_of([chart])
    figure.set_size_inches(7, 4.5)
    axes = figure.axes[0]
    axes.plot(100 * PUBLISHED["agreement"], PUBLISHED["true_score"], "ko", label="the study's floors")
    axes.legend(frameon=False, loc="lower right")
    figure.savefig(PLOT)
    rows = [[label, *(f"{value:.3f}" for value in values)] for label, values in series.items()]
    print_table(f"Drawn in {PLOT.name}", ["", *(f"{percent}%" for percent in AGREEMENTS)], rows)


if __name__ == "__main__":
    study_table()
    players_table()
    estimators_table()
    agreement_plot()
