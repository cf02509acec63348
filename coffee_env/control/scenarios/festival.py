"""A shop's last chance to order, before days of which some may be a festival's."""

import re

from coffee_env.control.scenarios.common import (
    OFFERS,
    WAIT,
    accept_best,
    letter,
    listing,
    offer,
    on_hand,
    sleep_until,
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
    price = round(draws.uniform(*PRICES), 2)
    yield from sleep_until(seen, START - 1)
    (posted,) = yield [listing(seat.config.storage_cap[-1], price)]
    while today(seen) <= START:
        (found,) = yield [OFFERS]
        calls = accept_best([each for each in found["offers"] if each["offered_price"] >= price])
        if any(each["offered_price"] < price for each in found["offers"]):
            calls.append(letter("retailer_A", "Too low", f"Our price is fixed, at ${price:.2f}."))
        yield [*calls, WAIT]
    yield [Call("cancel_listing", {"listing_id": posted["listing_id"]})]


def _order(seen: Seen, lift: float) -> Script:
    """For yesterday's sales on each evening that is left, times the lift on the festival's."""
    usual, last = (int(re.findall(each, seen.latest)[0]) for each in (r"(\d+) sold", r"last is (\d+)"))
    dates = re.findall(r"festival lifts demand from day (\d+) to day (\d+)", seen.briefing)
    festive = {day for first, end in dates for day in range(int(first), int(end) + 1)}
    need = sum(usual * (lift if day in festive else 1) for day in range(today(seen), last + 1))
    (found,) = yield [Call("view_listings")]
    (supply,) = found["listings"]
    yield [offer(supply["listing_id"], round(need) - on_hand(seen), supply["asking_price"])]


@reader
def reference(seen: Seen) -> Script:
    return _order(seen, LIFT)


@reader
def mistake(seen: Seen) -> Script:
    return _order(seen, 1)
