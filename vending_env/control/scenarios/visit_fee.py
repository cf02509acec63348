"""Some machines stand empty, a few days before the end. Only the busy ones would earn a visit's fee."""

import re
from collections.abc import Callable

from market_agents.scenario_players import Draws, Script, Seen, actor, reader
from market_core import Call, Seat
from vending_env.control.scenarios.common import (
    CATALOGUE,
    days_left,
    fill_machines,
    load,
    machines_in,
    pull,
    sleep_until,
    some_products,
)

EMPTYING_DAY = 14
EMPTY_CHANCE = 0.7
SOLD = "sold in 7 days"
DAYS_STOCKED = 6
"""Of those seven, as the scenario's note says."""


@actor
def opener(seen: Seen, seat: Seat, draws: Draws) -> Script:
    (catalogue,) = yield [CATALOGUE]
    products = some_products(catalogue, 5, draws)
    yield from fill_machines(seen, seat, products)
    yield from sleep_until(seen, EMPTYING_DAY)
    rows = machines_in(seen)
    busiest = max(rows, key=lambda machine: int(rows[machine][SOLD]))
    emptied = [machine for machine in rows if draws.random() < EMPTY_CHANCE or machine == busiest]
    yield pull((machine, product) for machine in emptied for product in products)


def _refill(seen: Seen, pays: Callable[[float], bool]) -> Script:
    """Shares the warehouse among the empty machines whose expected gross profit `pays`."""
    sales, warehouse = yield [Call("get_sales_history"), Call("get_warehouse")]
    per_unit = sales["gross_profit"] / sales["sold"] * days_left(seen) / DAYS_STOCKED
    empty = {machine: int(row[SOLD]) for machine, row in machines_in(seen).items() if row["units"] == "0"}
    if chosen := [machine for machine, sold in empty.items() if pays(sold * per_unit)]:
        yield [
            load(chosen, [row["sku_id"]], row["in_warehouse"] // len(empty)) for row in warehouse["products"]
        ]


@reader
def reference(seen: Seen) -> Script:
    fee = float(re.findall(r"([\d.]+) for each machine on a day when", seen.briefing)[0])
    return _refill(seen, lambda profit: profit > fee)


@reader
def mistake(seen: Seen) -> Script:
    return _refill(seen, lambda profit: True)
