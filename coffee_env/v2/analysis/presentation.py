"""The first version's pictures and tables, with the shock, the weather and the lots that expired."""

from collections import defaultdict
from dataclasses import replace

from coffee_env.analysis import charts as first_charts
from coffee_env.analysis import presentation as first
from coffee_env.analysis.evidence import link_to_deal
from coffee_env.state import GOODS
from coffee_env.v2.analysis.diagnostics import shock_in
from coffee_env.v2.state import OTHER_EXPENSES
from market_core import Chart, History, Json, Link, Mark, Presentation, Table
from market_core.presentation import Cell, Evidence

EXPIRED = "Expired lots"
COLUMNS = ("firm", "good", "kg", "cost ($)", "last day", "came from")
IN_STOCK = "These expired in stock. What expired on the way is among the deals that went wrong."
NOT_RECORDED = "This record does not list them. The accounts by day have their cost."


def _shock(history: History) -> list[Mark]:
    shock = shock_in(history)
    return [Mark("supply shock", shock["first_day"], shock["last_day"])] if shock else []


def charts(history: History) -> list[Chart]:
    forecasts = (event for daily in history.days for event in daily["forecast"]["weather"])
    weather = dict.fromkeys(
        Mark(event["event"], event["first_day"], event["last_day"]) for event in forecasts
    )
    return [
        replace(chart, marks=[*chart.marks, *weather]) if chart.title == "Sales to consumers" else chart
        for chart in first_charts.charts(history, _shock(history))
    ]


def tables(history: History) -> list[Table]:
    if not history.days:
        return []
    lots, batches = [lot for daily in history.days for lot in daily.get("expired", ())], _batches(history)
    rows: list[list[Cell]] = [
        [
            *(lot["firm"], lot["item_id"], lot["kg"], round(lot["kg"] * lot["unit_cost"], 2)),
            *(lot["expiry_day"], _source(lot, history.config, batches)),
        ]
        for lot in lots
    ]
    expired = Table(EXPIRED, COLUMNS, rows, IN_STOCK)
    if "expired" not in history.days[0]:
        expired = Table(EXPIRED, (), (), NOT_RECORDED)
    causes = {(lot["firm"], "spoilage"): Link("", EXPIRED, {"firm": lot["firm"]}) for lot in lots}
    statement, *others = first.tables(history, _shock(history), causes)
    return [statement, expired, *others]


def _source(lot: Json, config: Json, batches: Evidence) -> Cell:
    if "deal_id" in lot:
        return link_to_deal(lot["deal_id"])
    grade, is_roasted = divmod(GOODS.index(lot["item_id"]), 2)
    begun = lot["day_made"] - config["roasting_days" if is_roasted else "growing_days"][grade]
    if (batch := _batch(lot["firm"], begun)) in batches:
        return Link(f"its batch of day {begun}", evidence=batch)
    return "a return" if lot["day_made"] else "the opening stock"


def _batch(firm: str, day: int) -> str:
    return f"What {firm} began to make on day {day}"


def _batches(history: History) -> Evidence:
    batches: dict[str, dict[tuple[int, str], str]] = defaultdict(dict)
    for played in history.calls:
        if "output_kg" in played.result:
            batches[_batch(played.agent, played.day)][played.round, played.agent] = ""
    return batches


_FIRST = first.PRESENTATION
PRESENTATION = replace(
    _FIRST,
    units={
        **_FIRST.units,
        **dict.fromkeys(("upgrade_bought_on", "shock_first_day"), Presentation.DAY),
        "reference_prices": f"{Presentation.MONEY} a kg",
        "stock_before_shock_kg": "kg",
        "deal_ids": Presentation.ID,
    },
    terms={**_FIRST.terms, "stock_before_shock_kg": "stock before the shock"},
    parts=(*_FIRST.parts, *OTHER_EXPENSES),
    tables=tables,
    evidence=lambda history: {**_FIRST.evidence(history), **_batches(history)},
)
