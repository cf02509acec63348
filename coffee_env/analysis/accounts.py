"""Each firm's income statement, and the days and sales behind it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from coffee_env.analysis.events import Deal
from coffee_env.analysis.evidence import link_to_deal
from market_core import History, Json, Link, Table
from market_core.presentation import Cell

STATEMENT, BY_DAY, SALES, MISHAPS = "Income statement", "Accounts by day", "Sales", "Deals that went wrong"
COSTS = (
    *("cost_of_sales", "fixed_costs", "spoilage", "write_offs"),
    *("upgrades", "write_downs", "credit_losses"),
)
OTHER_COSTS = "other_costs"
SUMS = "Net income is revenue less the costs, plus interest. Prudent income is that less what is disallowed."
NOT_SPLIT = " This record has only the sum of the cost of sales, fixed costs and interest, as other costs."
WAYS_TO_FAIL = {"expired_in_transit_kg": "expired on the way", "short_kg": "short", "returned_kg": "returned"}
ENDS_BADLY = ("lost", "cancelled", "defaulted")


def lines_of(scores: Json) -> dict[str, float]:
    """From revenue down to prudent income."""
    costs = {name: scores[name] for name in COSTS if name in scores}
    if "interest" in scores:
        rest = {"interest": scores["interest"]}
    else:
        rest = {OTHER_COSTS: scores["revenue"] - sum(costs.values()) - scores["net_income"]}
    net, prudent = scores["net_income"], scores["prudent_income"]
    audit = {"net_income": net, "disallowed": net - prudent, "prudent_income": prudent}
    return {"revenue": scores["revenue"], **costs, **rest, **audit}


def daily_lines(history: History, firm: str) -> list[dict[str, float]]:
    """What each day added to each line."""
    so_far = [lines_of(closing[firm]) for closing in history.closings]
    return [
        {name: total - before.get(name, 0) for name, total in after.items()}
        for before, after in pairwise([{}, *so_far])
    ]


def statement(history: History, causes: Mapping[tuple[str, str], Link]) -> Table:
    """A figure leads to its `causes`, which are by firm and line, or else to the days that made it."""

    def cell(firm: str, line: str, amount: float) -> Cell:
        by_day = Link(table=BY_DAY, where={"firm": firm}, largest=_heading(line) * (amount > 0))
        return round(amount, 2) and replace(causes.get((firm, line), by_day), value=round(amount, 2))

    firms = dict.fromkeys([*history.tested, *history.players])
    lines = {firm: lines_of(history.scores[firm]) for firm in firms}
    rows = [[firm, *(cell(firm, *line) for line in own.items())] for firm, own in lines.items()]
    names = lines[history.tested[0]]
    return Table(STATEMENT, ["firm", *map(_heading, names)], rows, SUMS + NOT_SPLIT * (OTHER_COSTS in names))


def by_day(history: History) -> Table:
    rows: list[list[Cell]] = [
        [firm, day, *(round(amount, 2) for amount in lines.values())]
        for firm in history.players
        for day, lines in enumerate(daily_lines(history, firm))
    ]
    return Table(BY_DAY, ["firm", "day", *map(_heading, lines_of(history.scores[history.tested[0]]))], rows)


def _heading(line: str) -> str:
    return f"{line.replace('_', ' ')} ($)"


def sales_table(sales: Sequence[Deal]) -> Table:
    rows: list[list[Cell]] = [
        [
            link_to_deal(sale.id) if sale.id else "in the shop",
            *(sale.day, sale.seller, sale.buyer, sale.good, sale.kg),
            *(round(dollars, 2) for dollars in (sale.price, sale.kg * sale.price)),
        ]
        for sale in sales
    ]
    columns = ["sale", "day", "seller", "buyer", "good", "kg", "price ($ a kg)", "amount ($)"]
    return Table(SALES, columns, rows, "As agreed. A deal is booked when it arrives, and only for what does.")


def link_to_sales(value: str | float = "", **where: str | Sequence[str] | range) -> Link:
    return Link(value, SALES, where)


def mishaps_in(row: Json) -> dict[str, int]:
    """The kilograms of a deal, as `view_deals` gives it, that met each kind of trouble."""
    partly = {words: row[name] for name, words in WAYS_TO_FAIL.items() if name in row}
    return partly | ({row["status"]: row["qty"]} if row["status"] in ENDS_BADLY else {})


def mishaps_table(deals: Collection[Json]) -> Table:
    rows: list[list[Cell]] = [
        [link_to_deal(deal["deal_id"]), deal["seller"], deal["buyer"], deal["item_id"], mishap, kg]
        for deal in deals
        for mishap, kg in mishaps_in(deal).items()
    ]
    note = "A seller writes off a lost or short shipment at cost, and a bad debt in full."
    return Table(MISHAPS, ["deal", "seller", "buyer", "good", "what happened", "kg"], rows, note)
