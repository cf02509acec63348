"""The floor's pictures: where the loss comes from, the study's table, and trading lap by lap."""

from collections.abc import Mapping

from market_core import Chart, History, Json
from swap_env.analysis.deals import link_to_people
from swap_env.analysis.diagnostics import floor_table


def score_charts(scores: Mapping[str, Json]) -> list[Chart]:
    table = floor_table(scores.values())
    parts = {"preference error": table["preference_loss"], "bargaining": table["bargaining_loss"]}
    planners = {
        "optimum": ("optimum", "optimum_from_estimates"),
        "Top Trading Cycles": ("ttc", "ttc_from_estimates"),
    }
    return [
        Chart(
            f"The loss split: the optimum is {table['optimum']:.2f}, the floor {table['true_score']:.2f}",
            "bar",
            list(parts),
            {"true score lost": list(parts.values())},
            y_label="mean true score lost",
            links=[link_to_people("preference_loss"), link_to_people("bargaining_loss")],
        ),
        Chart(
            "The floor beside two planners",
            "bar",
            [*planners, "the floor"],
            {
                "from true rankings": [*(table[knowing] for knowing, _ in planners.values()), None],
                "from estimates": [
                    *(table[guessing] for _, guessing in planners.values()),
                    table["true_score"],
                ],
            },
            y_label="mean true score",
            links=[link_to_people("bargaining_loss")] * 3,
        ),
    ]


def charts(history: History) -> list[Chart]:
    if not history.scores:
        return []
    days = history.days
    laps = [day + 1 for day in history.day_numbers]
    efficiency = {f"on {name} rankings": [day[name] for day in days] for name in ("estimated", "true")}
    proposals = {name: [day["proposals"][name] for day in days] for name in days[0]["proposals"]}
    return [
        *score_charts(history.scores),
        Chart("Efficiency", "line", laps, efficiency, "lap", "mean score"),
        Chart("What became of the proposals", "line", laps, proposals, "lap", "proposals so far"),
    ]
