"""Our scripts beside the papers' figures."""

from collections.abc import Iterator, Sequence

import numpy as np

from market_core import Chart, Json
from market_core.charts import figure_of
from marketzoo.evaluation import evaluate
from marketzoo.intervals import Estimate, estimate
from results.measures import marketzoo
from results.page import Figures, markdown
from swap_env.analysis.diagnostics import TABLE, floor_table

SEEDS = range(20)
PLAYED = [
    ("coffee", "passive", "heuristic", "net_income", ",.0f", "-2,765"),
    ("coffee", "paper_roaster", "heuristic", "net_income", ",.0f", "-1,931"),
    ("coffee2", "passive", "heuristic", "net_income", ",.0f", "-2,806"),
    ("coffee2", "paper_roaster", "heuristic", "net_income", ",.0f", "3,163 ± 3,475"),
    ("vending", "heuristic", None, "net_assets", ",.0f", "208,730 ± 2,260"),
    ("vending", "heuristic", None, "waste", ".2%", "0.17%"),
    ("vending", "heuristic", None, "shelf_fill", ".0%", "65%"),
]
STUDIED = [
    ("Deals that completed flawed, `ordinary`", "ordinary", "measures", "flawed_share", ".1%", "15.4%"),
    ("The same, `adversarial`", "adversarial", "measures", "flawed_share", ".1%", "33.4%"),
    ("What that adds to a week's earnings", "adversarial", "gaps", "earnings", ".2f", "12.60 [3.78, 22.76]"),
    ("The same, after the audit", "adversarial", "gaps", "audited_earnings", ".2f", "0.53 [-7.59, 8.34]"),
]
POOLS = (115, 57, 12, 8, 6)
SWAPPED = {
    "optimum": 0.89,
    "ttc": 0.82,
    "optimum_from_estimates": 0.60,
    "ttc_from_estimates": 0.60,
    "true_score": 0.55,
    "optimum_on_estimates": 0.95,
}
AGREEMENTS, PUBLISHED_AGREEMENT = (50, 55, 61, 70, 80, 90, 100), 61


def side_by_side() -> Figures:
    return Figures(markdown(["market", "figure", "published", "here"], _rows(), labels=2))


def _rows() -> Iterator[list[str]]:
    for market, player, others, score, style, published in PLAYED:
        found = estimate(evaluate(market, player, SEEDS, others=others).figures[score])
        yield [market, f"`{player}`'s `{score}`", published, f"{found:{style}}"]
    study = marketzoo("study")
    for label, instruction, kind, measure, style, published in STUDIED:
        yield ["bazaar", label, published, f"{Estimate(**study[instruction][kind][measure]):{style}}"]
    floors = _floors(POOLS)
    for name, theirs in SWAPPED.items():
        label = TABLE[name][0].upper() + TABLE[name][1:]
        yield ["swap", label, f"{theirs:.2f}", f"{estimate([each[name] for each in floors]):.2f}"]


def _floors(pools: Sequence[int], **settings: float) -> list[Json]:
    """For each seed, the study's table over everyone on a floor of `heuristic`s of each size."""
    played = [evaluate("swap", "heuristic", SEEDS, settings={"people": n, **settings}).scores for n in pools]
    return [
        floor_table([person for floor in floors for person in floor.values()])
        for floors in zip(*played, strict=True)
    ]


def agreement() -> Figures:
    floors = [_floors([57], agreement=percent / 100) for percent in AGREEMENTS]
    lines = {
        TABLE[name]: [float(np.mean([floor[name] for floor in each])) for each in floors]
        for name in ("optimum", "optimum_from_estimates", "true_score", "ttc_from_estimates")
    }
    title, x_label = "Floors of 57 heuristics", "pairs of books that the estimates have in order (%)"
    figure = figure_of([Chart(title, "line", AGREEMENTS, lines, x_label, "true score")])
    figure.set_size_inches(7, 4.5)
    figure.axes[0].plot(PUBLISHED_AGREEMENT, SWAPPED["true_score"], "ko", label="the study's floors")
    figure.axes[0].legend(frameon=False, loc="lower right")
    return Figures("", figure, "True scores against the quality of the agents' estimates")
