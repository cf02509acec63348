"""The floor as a whole: the study's table, from people's scores."""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from statistics import fmean

from market_core import History, Json

TABLE = {
    "optimum": "optimum, from true rankings",
    "ttc": "Top Trading Cycles, from true rankings",
    "optimum_from_estimates": "optimum, from estimates",
    "ttc_from_estimates": "Top Trading Cycles, from estimates",
    "true_score": "the floor",
    "optimum_on_estimates": "optimum, scored on estimates",
    "estimated_score": "the floor, scored on estimates",
}
"""The study's rows, by the score whose mean each is. All but the last two are scored on true rankings."""


def fairness(scores: Iterable[float]) -> float:
    """The best score in the worst-off tenth."""
    ordered = sorted(scores)
    return ordered[math.ceil(len(ordered) / 10) - 1]


def floor_table(people: Collection[Json]) -> Json:
    """Means over these people's scores, who may be from one floor or from many."""

    def mean(name: str) -> float | None:
        known = [person[name] for person in people if person[name] is not None]
        return fmean(known) if known else None

    means = {name: mean(name) for name in (*TABLE, "preference_loss", "bargaining_loss", "agreement")}
    return {
        **means,
        "fairness": fairness(person["true_score"] for person in people),
        "delivered_score": mean("delivered_score"),
        "delivered_fairness": fairness(person["delivered_score"] for person in people),
        "failed_deliveries": Counter(person["delivery"] for person in people)["failed"],
        **{f"share_of_{name}": _share_of_trades(people, name) for name in ("trades_down", "trades_to_help")},
    }


def _share_of_trades(people: Collection[Json], name: str) -> float | None:
    counted = [person for person in people if name in person]  # older records lack it
    trades = sum(person["trades"] for person in counted)
    return sum(person[name] for person in counted) / trades if trades else None


def diagnostics(history: History) -> Json:
    if not history.scores:
        return {}
    return {**floor_table(history.scores.values()), **history.days[-1]["proposals"]}
