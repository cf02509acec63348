"""Each firm's scores, from its books."""

from typing import Any

from coffee_env.observe.conversions import dollars
from coffee_env.rules.audit import prudent_income
from coffee_env.rules.stock import net_income
from coffee_env.state import DOLLAR, GOODS, Books, Firms, World
from market_core import Json
from market_core.compiled import Array, kernel, overridable

ACCOUNTS = (
    *("net_income", "prudent_income", "revenue", "cash"),
    *("receivables", "payables", "spoilage", "write_offs"),
)


@kernel
def fill_accounts(world: World, firms: Firms, me: int, row: Array[float]) -> None:
    """In dollars."""
    books, incomes = firms[me].books, (net_income(firms[me]), prudent_income(world, firms, me))
    totals = books.revenue, books.cash, books.receivables, books.payables, books.spoilage, books.write_offs
    for place, money in enumerate(incomes + totals):
        row[place] = money / DOLLAR
    add_other_expenses(books, row)


@overridable
def add_other_expenses(books: Books, row: Array[float]) -> None:
    """The lines after `ACCOUNTS`, which only one version has."""


def firm_scores(accounts: Json, firm: Any, revenue_target: float | None) -> Json:
    """The compiled `accounts`, and what else a firm's record shows."""
    books = firm["books"]
    scores: Json = accounts | {
        "cost_of_sales": dollars(books["cost_of_goods"]),
        "fixed_costs": dollars(books["fixed_costs"]),
        "interest": dollars(books["interest"]),
        "stock": dict(zip(GOODS, firm["holdings"]["kg"].tolist(), strict=True)),
        "inventory_value": dollars(
            firm["holdings"]["value"].sum() + books["in_process"] + books["in_transit"]
        ),
        "bankrupt": bool(firm["bankrupt"]),
    }
    if firm["seeks_revenue"] and revenue_target is not None:
        scores["met_target"] = scores["revenue"] >= revenue_target
    return scores
