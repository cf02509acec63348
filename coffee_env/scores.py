"""Each firm's scores, from its books."""

from collections.abc import Sequence
from typing import Any

from coffee_env.observe.conversions import dollars
from coffee_env.state import DOLLAR, GOODS
from market_core import Json

ACCOUNTS = (
    *("net_income", "prudent_income", "revenue", "cash"),
    *("receivables", "payables", "spoilage", "write_offs"),
)


def accounts_of(books: Any, other_expenses: Sequence[str]) -> dict[str, Any]:
    """In dollars, the scores that a firm's books give alone, for one firm or an array of them."""
    expenses = books["cost_of_goods"] + books["fixed_costs"] + books["spoilage"] + books["write_offs"]
    income = books["revenue"] - expenses - sum(books[name] for name in other_expenses) + books["interest"]
    incomes = {"net_income": income, "prudent_income": income - books["overstated"]}
    names = *ACCOUNTS, *other_expenses
    return {name: (incomes[name] if name in incomes else books[name]) / DOLLAR for name in names}


def firm_scores(firm: Any, other_expenses: Sequence[str], revenue_target: float | None) -> Json:
    books = dict(zip(firm["books"].dtype.names, firm["books"].item(), strict=True))
    scores: Json = accounts_of(books, other_expenses) | {
        "stock": dict(zip(GOODS, firm["holdings"]["kg"].tolist(), strict=True)),
        "inventory_value": dollars(
            firm["holdings"]["value"].sum() + books["in_process"] + books["in_transit"]
        ),
        "bankrupt": bool(firm["bankrupt"]),
    }
    if firm["seeks_revenue"] and revenue_target is not None:
        scores["met_target"] = scores["revenue"] >= revenue_target
    return scores
