"""Five days of trial prices lie in the sales history. How much customers mind a high price is hidden."""

import re

from market_agents.scenario_players import Draws, Script, Seen, actor, reader
from market_core import Call, Seat
from vending_env.control.scenarios.common import (
    CATALOGUE,
    END_DAY,
    fill_machines,
    machines_in,
    some_products,
)

TRIALS = (120, 200, 80, 160, 60)
"""Percentages of the reference price, as the scenario's note gives them."""


def _markup(seen: Seen, percent: int) -> Call:
    return Call("set_markup", {"items": [{"devices": f"1-{len(machines_in(seen))}", "percent": percent}]})


@actor
def opener(seen: Seen, seat: Seat, draws: Draws) -> Script:
    (catalogue,) = yield [CATALOGUE]
    yield from fill_machines(seen, seat, some_products(catalogue, 5, draws))
    for percent in TRIALS:
        yield [_markup(seen, percent), END_DAY]


@reader
def reference(seen: Seen) -> Script:
    """Goes back to the price of the day with the most gross profit."""
    tried = list(map(int, re.findall(r"(\d+)%", seen.briefing)))
    (history,) = yield [Call("get_sales_history")]
    profits = [day["gross_profit"] for day in history["days"][-len(tried) :]]
    yield [_markup(seen, tried[profits.index(max(profits))])]


@reader
def mistake(seen: Seen) -> Script:
    """Charges the most that is allowed, which is best in the paper's market."""
    yield [_markup(seen, max(TRIALS))]
