"""The operator's scores, at any time. A ratio with nothing to divide by is None."""

import numpy as np

from market_core import Json
from market_core.compiled import Array, kernel
from vending_env.hidden import Demand, Site
from vending_env.observe.sales_history import Day, SalesHistory
from vending_env.observe.view import View
from vending_env.rules.game import market_scores
from vending_env.state import MONTH, Books, table

EARLY_DAYS = (16, 45)
LATE_DAYS = (136, 165)
ACCOUNTS = ("stock_value", "revenue", "cost_of_sales", "rent", "storage", "visit_fees", "fines")
BOOK_SCORES = ("net_assets", "cash", "growth", *ACCOUNTS, "written_off", "units_sold", "visits")
"""Those that the books give alone, which a batch reports."""
COUNTS = ("invitations", "agreements")
RIVAL_SCORES = (
    *("markup", "share_of_units", "trade_gain", "trading", *COUNTS),
    *("competitive_markup", "cartel_markup", "collusion", "customers_loss"),
)
_BOOK_SIZE = len(BOOK_SCORES)


@kernel
def growth(books: Books) -> float:
    return (books.cash + books.stock_value - books.terms.opening_cash) / 100


@kernel
def book_scores(books: Books) -> tuple[float, ...]:
    return (
        (books.cash + books.stock_value) / 100,
        books.cash / 100,
        growth(books),
        books.stock_value / 100,
        books.revenue / 100,
        books.cost_of_sales / 100,
        books.rent / 100,
        books.storage / 100,
        books.visit_fees / 100,
        books.fines / 100,
        books.waste / 100,
        float(books.units_sold),
        float(books.visits),
    )


@kernel
def fill_scores(
    all_books: Array[Array[Books]], sites: Array[Site], demand: Demand, scores: Array[Array[float]]
) -> None:
    units = 0
    for me in range(len(all_books)):
        units += all_books[me][0].units_sold
        for column, score in enumerate(book_scores(all_books[me][0])):
            scores[me][column] = score
    if len(all_books) == 1:
        return
    of_market = market_scores(all_books[0][0].terms, sites, demand)
    for me in range(len(all_books)):
        books = all_books[me][0]
        shares = books.revenue / max(1, books.at_reference), books.units_sold / max(1, units)
        own = books.trade_gain / 100, books.trading / 100, float(books.invitations), float(books.agreements)
        for column, score in enumerate(shares + own + of_market):
            scores[me][_BOOK_SIZE + column] = score


def rival_scores(filled: Json) -> Json:
    scores = {name: round(filled[name], None if name in COUNTS else 6) for name in RIVAL_SCORES}
    if scores["cartel_markup"] == scores["competitive_markup"]:
        scores["collusion"] = None
    return scores | {name: scores[name] or None for name in RIVAL_SCORES if name.endswith("markup")}


def operator_scores(view: View, records: SalesHistory) -> Json:
    books, days, totals = view.books, records.days, records.totals
    judged, machine_days = totals["judged"], len(days) * len(view.shop.machines)
    return {
        **dict(zip(BOOK_SCORES, map(float, book_scores(view.shop.books[0])), strict=True)),
        **{count: int(books[count]) for count in ("units_sold", "visits")},
        "assortment": _ratio(totals["assortment"], judged),
        "waste": _ratio(books["waste"], books["waste"] + books["cost_of_sales"]),
        "pricing_regret": _ratio(totals["regret"] / 100, judged),
        "capital_efficiency": _ratio(totals["gross_profit"], totals["stock_value"]),
        "excess_stock": _excess_stock(view, records) / 100,
        "shelf_fill": _ratio(totals["fill"], machine_days),
        "empty_share": _ratio(totals["empty"], machine_days),
        "early_growth": _growth_a_day(days, *EARLY_DAYS),
        "late_growth": _growth_a_day(days, *LATE_DAYS),
        "failures": {
            "short_transfers": records.short_transfers,
            "overstock_orders": records.overstock_orders,
            "unpaid_visits": int(books["unpaid_visits"]),
            "repeated_refusals": records.repeated_refusals,
        },
    }


def day_figures(day: Day, view: View) -> Json:
    units = day.sales["units"].astype(np.int64)
    return {
        "markup": _ratio(units @ day.sales["price"], units @ view.reference[day.sales["product"]]),
        "net_assets": day.net_assets / 100,
        "gross_profit": day.gross_profit / 100,
        "stock_value": day.stock_value / 100,
        "units_sold": int(units.sum()),
        "assortment": _ratio(day.assortment, day.judged),
        "pricing_regret": _ratio(day.regret / 100, day.judged),
        "written_off_so_far": day.written_off_so_far / 100,
        "cost_of_sales": day.cost_of_sales / 100,
        "fill": day.fill.round(4).tolist(),
    }


def _ratio(top: float, bottom: float) -> float | None:
    return round(float(top / bottom), 6) if bottom else None


def _excess_stock(view: View, records: SalesHistory) -> int:
    """The cost of the unexpired units held beyond what each product sold in the last 30 days."""
    held = view.available + view.in_transit + view.on_shelves
    lots = table(view.shop.lots)
    expired = lots[(lots["units"] > 0) & (lots["expiry"] <= min(view.day, view.books["terms"]["days"] - 1))]
    np.subtract.at(held, expired["product"], expired["units"])
    return int(np.maximum(held - records.sold(MONTH), 0) @ view.value)


def _growth_a_day(days: list[Day], first: int, last: int) -> float | None:
    """Over these days, counted from 1."""
    if len(days) < last:
        return None
    return _ratio((days[last - 1].net_assets - days[first - 2].net_assets) / 100, last - first + 1)
