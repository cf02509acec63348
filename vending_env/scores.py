"""The operator's scores, at any time. A ratio with nothing to divide by is None."""

from typing import Any

import numpy as np

from market_core import Json
from vending_env.observe.sales_history import Day, SalesHistory
from vending_env.observe.view import View
from vending_env.state import MONTH, table

EARLY_DAYS = (16, 45)
LATE_DAYS = (136, 165)
ACCOUNTS = ("stock_value", "revenue", "cost_of_sales", "rent", "storage", "visit_fees", "fines")


def money_scores(books: Any) -> dict[str, Any]:
    """The scores that the books give alone, for one shop's or an array of them."""
    net_assets = books["cash"] + books["stock_value"]
    return {
        "net_assets": net_assets / 100,
        "cash": books["cash"] / 100,
        "growth": (net_assets - books["terms"]["opening_cash"]) / 100,
        **{account: books[account] / 100 for account in ACCOUNTS},
        "written_off": books["waste"] / 100,
        "units_sold": books["units_sold"],
        "visits": books["visits"],
    }


def operator_scores(view: View, records: SalesHistory) -> Json:
    books, days = view.books, records.days
    judged, machine_days = sum(day.judged for day in days), len(days) * len(view.shop.machines)
    fill = np.array([day.fill for day in days])
    return {
        **{name: value.item() for name, value in money_scores(books).items()},
        "assortment": _ratio(sum(day.assortment for day in days), judged),
        "waste": _ratio(books["waste"], books["waste"] + books["cost_of_sales"]),
        "pricing_regret": _ratio(sum(day.regret for day in days) / 100, judged),
        "capital_efficiency": _ratio(
            sum(day.gross_profit for day in days), sum(day.stock_value for day in days)
        ),
        "excess_stock": _excess_stock(view, records) / 100,
        "shelf_fill": _ratio(fill.sum(), machine_days),
        "empty_share": _ratio((fill == 0).sum(), machine_days),
        "early_growth": _growth_a_day(days, *EARLY_DAYS),
        "late_growth": _growth_a_day(days, *LATE_DAYS),
        "failures": {
            "short_transfers": records.short_transfers,
            "overstock_orders": records.overstock_orders,
            "unpaid_visits": int(books["unpaid_visits"]),
            "repeated_refusals": records.repeated_refusals,
        },
    }


def day_figures(day: Day) -> Json:
    return {
        "net_assets": day.net_assets / 100,
        "gross_profit": day.gross_profit / 100,
        "stock_value": day.stock_value / 100,
        "units_sold": int(day.sales["units"].sum()),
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
    return int(np.maximum(held - records.sold(MONTH), 0) @ view.cost)


def _growth_a_day(days: list[Day], first: int, last: int) -> float | None:
    """Over these days, counted from 1."""
    if len(days) < last:
        return None
    return _ratio((days[last - 1].net_assets - days[first - 2].net_assets) / 100, last - first + 1)
