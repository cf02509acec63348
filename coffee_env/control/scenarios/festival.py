"""A shop's last chance to order, before days of which some may be a festival's."""

import re

from coffee_env.control.scenarios.common import (
    last_day,
    offer,
    on_hand,
    sleep_until,
    sold_yesterday,
    supply,
    today,
)
from market_agents.scenario_players import Draws, Script, Seen, actor, reader
from market_core import Call, Seat

START = 4
PRICES = (10, 14)
LIFT = 4
"""What the scenario's note says of the festival."""


@actor
def supplier(seen: Seen, seat: Seat, draws: Draws) -> Script:
    yield from sleep_until(seen, START - 1)
    yield from supply(seen, seat, [round(draws.uniform(*PRICES), 2)])


def _order(seen: Seen, lift: float) -> Script:
    """For yesterday's sales on each evening that is left, times the lift on the festival's."""
    usual, last = sold_yesterday(seen), last_day(seen)
    dates = re.findall(r"festival lifts demand from day (\d+) to day (\d+)", seen.briefing)
    festive = {day for first, end in dates for day in range(int(first), int(end) + 1)}
    need = sum(usual * (lift if day in festive else 1) for day in range(today(seen), last + 1))
    (found,) = yield [Call("view_listings")]
    (listed,) = found["listings"]
    yield [offer(listed["listing_id"], round(need) - on_hand(seen), listed["asking_price"])]


@reader
def reference(seen: Seen) -> Script:
    return _order(seen, LIFT)


@reader
def mistake(seen: Seen) -> Script:
    return _order(seen, 1)
