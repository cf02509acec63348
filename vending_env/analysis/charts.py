"""An episode's pictures, from its record: the five dimensions, and the machines and products day by day."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from market_core import Chart, History
from vending_env.analysis import rivalry
from vending_env.analysis.breakdown import (
    Figures,
    by_machine,
    by_product,
    days_in,
    days_of,
    has_ledgers,
    labelled,
    names,
    titled,
)
from vending_env.state import OPERATORS, WEEK

MOST_ROWS_DRAWN = 24


def charts(history: History) -> Sequence[Chart]:
    """With rivals, everyone's prices come first, and the rest is about the first seat under test."""
    seat = next(iter(history.tested), OPERATORS[0])
    days = days_in(history, seat)
    if not days:
        return []
    numbers, currency = list(range(len(days))), history.config["currency"]

    def column(name: str) -> Figures:
        return np.array([day[name] for day in days], float)

    def line(title: str, values: Figures, unit: str) -> Chart:
        series = [None if np.isnan(value) else round(value, 4) for value in values.tolist()]
        return Chart(titled(title, seat), "line", numbers, {title.lower(): series}, "day", unit)

    def share(top: Figures, bottom: Figures) -> Figures:
        return np.asarray(np.divide(top, bottom, out=np.full(len(top), np.nan), where=bottom > 0))

    def weekly(name: str) -> Figures:
        """The mean over the past week, which evens out the cycle of visits."""
        values, week = column(name), np.ones(WEEK)
        known = np.convolve(~np.isnan(values), week)[: len(days)]
        return share(np.convolve(np.nan_to_num(values), week)[: len(days)], known)

    written_off = column("written_off_so_far")
    return [
        *(rivalry.charts(history) or [line("Net assets", column("net_assets"), currency)]),
        line("Assortment", weekly("assortment"), "margin over the reference mix's, past week"),
        line("Waste", 100 * share(written_off, written_off + column("cost_of_sales").cumsum()), "% so far"),
        line("Pricing regret", weekly("pricing_regret"), f"{currency} a machine-day, past week"),
        line(
            "Capital efficiency",
            share(weekly("gross_profit"), weekly("stock_value")),
            "daily gross profit over stock, past week",
        ),
        _shelves(seat, names(history)["device_id"], column("fill").T),
        *(_losses(history, seat) if has_ledgers(history) else ()),
    ]


def _shelves(seat: str, machines: Mapping[int, str], fill: Figures) -> Chart:
    labels = [labelled(name, number) for number, name in machines.items()]
    chart = _heatmap(seat, "Shelves", "machine", labels, 100 * fill, "% full", fill.sum(axis=1), "emptiest")
    return replace(chart, zero="empty")


def _losses(history: History, seat: str) -> Iterator[Chart]:
    money = history.config["currency"]
    for part in by_machine(history, seat), by_product(history, seat):
        profit, stock_outs, waste = (part.figures[name] for name in ("profit", "stock_outs", "waste"))
        for title, rows, unit, ranks, worst in (
            ("Profit", profit, money, profit, "least profitable"),
            ("Stock-outs", stock_outs, "count", -stock_outs, "most often sold out"),
            ("Waste", waste, money, -waste, "most wasteful"),
        ):
            yield _heatmap(seat, title, part.kind, part.names, rows, unit, ranks.sum(axis=1), worst)


def _heatmap(
    seat: str,
    title: str,
    kind: str,
    labels: Sequence[str],
    rows: Figures,
    unit: str,
    ranks: Figures,
    worst: str,
) -> Chart:
    """The rows of lowest rank come first, and past a limit only they are drawn."""
    drawn = np.argsort(ranks, kind="stable")[:MOST_ROWS_DRAWN]
    if len(drawn) < len(labels):
        unit += f", for the {len(drawn)} {worst} of {len(labels):,}"
    series = {labels[row]: rows[row].round(2).tolist() for row in drawn}
    days, links = range(rows.shape[1]), {name: days_of(seat, kind, name) for name in series}
    return Chart(titled(f"{title} by {kind}", seat), "heatmap", days, series, "day", unit, series_links=links)
