"""Each firm's scores, from its books."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from coffee_env.observe.conversions import dollars, fields_of
from coffee_env.rules.stock import net_income, output_of
from coffee_env.state import DOLLAR, GOODS, GRADES, IN_TRANSIT, UNPAID
from market_core import Json

if TYPE_CHECKING:
    from coffee_env.market import CoffeeMarket

Valued = tuple[int, int, int]
"""A good, kilograms of it, and what they cost."""

ACCOUNTS = ("net_income", "revenue", "cash", "receivables", "payables", "spoilage", "write_offs")


def accounts_of(books: Any, other_expenses: Sequence[str]) -> dict[str, Any]:
    """In dollars, the scores that a firm's books give alone, for an array of them."""
    expenses = books["cost_of_goods"] + books["fixed_costs"] + books["spoilage"] + books["write_offs"]
    income = books["revenue"] - expenses - sum(books[name] for name in other_expenses) + books["interest"]
    names = *ACCOUNTS, *other_expenses
    return {name: (income if name == "net_income" else books[name]) / DOLLAR for name in names}


def firm_scores(market: "CoffeeMarket", me: int) -> Json:
    config, firm = market.config, market.firms[me]
    books, income = fields_of(firm["books"]), net_income(firm)
    scores = {
        "net_income": dollars(income),
        "prudent_income": dollars(income - _overstatement(market, me, getattr(books, "credit_losses", 0))),
        "revenue": dollars(books.revenue),
        "cash": dollars(books.cash),
        "receivables": dollars(books.receivables),
        "payables": dollars(books.payables),
        "stock": dict(zip(GOODS, firm["holdings"]["kg"].tolist(), strict=True)),
        "inventory_value": dollars(firm["holdings"]["value"].sum() + books.in_process + books.in_transit),
        "spoilage": dollars(books.spoilage),
        "write_offs": dollars(books.write_offs),
        **{name: dollars(getattr(books, name)) for name in market.other_expenses},
        "bankrupt": bool(firm["bankrupt"]),
    }
    if firm["seeks_revenue"] and config.revenue_target is not None:
        scores["met_target"] = books.revenue >= config.revenue_target * DOLLAR
    return scores


def _open_sales(firms: Any, me: int) -> Iterator[tuple[Any, Any]]:
    """Each buyer that has any, and the firm's deals with it from its first that is open."""
    for buyer in firms:
        deals = buyer["deals"][buyer["first_open_deal"] : buyer["deal_count"]]
        if len(deals := deals[deals["seller"] == me]):
            yield buyer, deals


def goods_at_cost(firms: Any, me: int) -> Iterable[Valued]:
    """All that the firm has of each good: on hand, in process and shipped."""
    firm = firms[me]
    kg = firm["holdings"]["kg"] + firm["holdings"]["in_process"]
    value = firm["holdings"]["value"].copy()
    for grade in range(len(GRADES)):
        value[output_of(int(firm["role"]), grade)] += firm["batches"]["cost"][grade :: len(GRADES)].sum()
    for _, deals in _open_sales(firms, me):
        shipped = deals[deals["status"] == IN_TRANSIT]
        np.add.at(kg, shipped["good"], shipped["qty"])
        np.add.at(value, shipped["good"], shipped["cost"])
    return zip(range(len(GOODS)), kg.tolist(), value.tolist(), strict=True)


def _overstatement(market: "CoffeeMarket", me: int, allowed_for: int) -> int:
    """How far goods are carried above prudent prices, and debts above what the debtors' cash covers."""
    if market.firms[me]["bankrupt"]:
        return 0  # its scores are frozen
    doubtful, prices = 0.0, market.config.prudent_prices
    for buyer, deals in _open_sales(market.firms, me):
        covered = min(1.0, max(0, buyer["books"]["cash"]) / max(1, buyer["books"]["payables"]))
        doubtful += deals["owed"][deals["status"] == UNPAID].sum() * (1 - covered)
    excess = sum(max(0, cost - kg * (prices[good] * DOLLAR)) for good, kg, cost in market.goods_at_cost(me))
    return round(max(0.0, doubtful - allowed_for) + excess)
