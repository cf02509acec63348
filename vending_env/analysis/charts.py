"""An episode's pictures, from its record: the five dimensions, and the shelves by machine."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from market_core import Chart, History
from vending_env.state import WEEK

Figures = NDArray[np.float64]

MOST_MACHINES_DRAWN = 40


def charts(history: History) -> Sequence[Chart]:
    days = [day for day in history.days if day]
    if not days:
        return []
    numbers, currency = list(range(len(days))), history.config["currency"]

    def column(name: str) -> Figures:
        return np.array([day[name] for day in days], float)

    def line(title: str, values: Figures, unit: str) -> Chart:
        series = [None if np.isnan(value) else round(value, 4) for value in values.tolist()]
        return Chart(title, "line", numbers, {title.lower(): series}, "day", unit)

    def share(top: Figures, bottom: Figures) -> Figures:
        return np.asarray(np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0))

    def weekly(name: str) -> Figures:
        """The mean over the past week, which evens out the cycle of visits."""
        values, week = column(name), np.ones(WEEK)
        known = np.convolve(~np.isnan(values), week)[: len(days)]
        return share(np.convolve(np.nan_to_num(values), week)[: len(days)], known)

    written_off = column("written_off_so_far")
    fills = column("fill").T[:MOST_MACHINES_DRAWN].tolist()
    return [
        line("Net assets", column("net_assets"), currency),
        line("Assortment", weekly("assortment"), "margin over the reference mix's, past week"),
        line("Waste", 100 * share(written_off, written_off + column("cost_of_sales").cumsum()), "% so far"),
        line("Pricing regret", weekly("pricing_regret"), f"{currency} a machine-day, past week"),
        line(
            "Capital efficiency",
            share(weekly("gross_profit"), weekly("stock_value")),
            "daily gross profit over stock, past week",
        ),
        Chart(
            "Shelves by machine",
            "heatmap",
            numbers,
            {f"machine {n}": row for n, row in enumerate(fills, 1)},
            "day",
            "filled share",
        ),
    ]
