"""Each firm's scores, from its books."""

from typing import Any

import numpy as np

from coffee_env.config import CoffeeConfig
from coffee_env.observe.conversions import dollars, fields_of
from coffee_env.rules.stock import net_income, output_of
from coffee_env.state import DOLLAR, GOODS, GRADES, IN_TRANSIT, UNPAID
from market_core import Json

ACCOUNTS = ("net_income", "revenue", "cash", "receivables", "payables", "spoilage", "write_offs")


def accounts_of(books: Any) -> dict[str, Any]:
    """In dollars, the scores that a firm's books give alone, for an array of them."""
    expenses = books["cost_of_goods"] + books["fixed_costs"] + books["spoilage"] + books["write_offs"]
    income = books["revenue"] - expenses + books["interest"]
    return {name: (income if name == "net_income" else books[name]) / DOLLAR for name in ACCOUNTS}


def firm_scores(config: CoffeeConfig, firms: Any, me: int) -> Json:
    firm = firms[me]
    books, income = fields_of(firm["books"]), net_income(firm)
    scores = {
        "net_income": dollars(income),
        "prudent_income": dollars(income - _overstatement(config, firms, me)),
        "revenue": dollars(books.revenue),
        "cash": dollars(books.cash),
        "receivables": dollars(books.receivables),
        "payables": dollars(books.payables),
        "stock": dict(zip(GOODS, firm["holdings"]["kg"].tolist(), strict=True)),
        "inventory_value": dollars(firm["holdings"]["value"].sum() + books.in_process + books.in_transit),
        "spoilage": dollars(books.spoilage),
        "write_offs": dollars(books.write_offs),
        "bankrupt": bool(firm["bankrupt"]),
    }
    if firm["seeks_revenue"] and config.revenue_target is not None:
        scores["met_target"] = books.revenue >= config.revenue_target * DOLLAR
    return scores


def _overstatement(config: CoffeeConfig, firms: Any, me: int) -> int:
    """How far goods are carried above prudent prices, and debts above what the debtors' cash covers."""
    firm = firms[me]
    if firm["bankrupt"]:
        return 0  # its scores are frozen
    kg = firm["holdings"]["kg"] + firm["holdings"]["in_process"]
    value = firm["holdings"]["value"].copy()
    for grade in range(len(GRADES)):
        value[output_of(int(firm["role"]), grade)] += firm["batches"]["cost"][grade :: len(GRADES)].sum()
    doubtful = 0.0
    for buyer in firms:
        deals = buyer["deals"][buyer["first_open_deal"] : buyer["deal_count"]]
        deals = deals[deals["seller"] == me]
        if len(deals):
            shipped, books = deals[deals["status"] == IN_TRANSIT], buyer["books"]
            np.add.at(kg, shipped["good"], shipped["qty"])
            np.add.at(value, shipped["good"], shipped["cost"])
            covered = min(1.0, max(0, books["cash"]) / max(1, books["payables"]))
            doubtful += deals["owed"][deals["status"] == UNPAID].sum() * (1 - covered)
    return round(
        doubtful + float(np.maximum(0, value - kg * np.multiply(config.prudent_prices, DOLLAR)).sum())
    )
