"""Each machine holds a lot that expires soon: on a working day, at the weekend, or after the end."""

import re
from datetime import date

from market_agents.scenario_players import Draws, Script, Seen, actor, reader
from market_core import Call, Seat
from vending_env.control.scenarios.common import (
    CATALOGUE,
    END_DAY,
    days_left,
    fill_machines,
    load,
    machines_in,
    order,
    pull,
    sleep_until,
    some_products,
)

ORDER_DAYS = (0, 1, 2, 3, 4, 6, 6, 9)
"""A lot ordered on day 0 expires a day after the start, and one ordered from day 6 on outlasts the end."""
LOADING_DAY = 35
LOT = 150
"""So many that a lot is never sold out before it expires."""


@actor
def opener(seen: Seen, seat: Seat, draws: Draws) -> Script:
    (catalogue,) = yield [CATALOGUE]
    machines = seat.config.machines
    perishables = some_products(catalogue, machines, draws, keep_long=False)
    days = sorted([int(draws.choice(ORDER_DAYS[:2])), *draws.choice(ORDER_DAYS, machines - 1).tolist()])
    for day, product in zip(days, perishables, strict=True):
        yield from sleep_until(seen, day)
        yield [order([product], LOT)]
    yield from sleep_until(seen, LOADING_DAY - seat.config.lead_days)
    yield from fill_machines(seen, seat, some_products(catalogue, 3, draws), 1 - LOT / seat.config.capacity)
    places = zip(draws.permutation(machines) + 1, perishables, strict=True)
    yield [load([machine], [product], LOT) for machine, product in places]


def _shelves(seen: Seen) -> list[Call]:
    return [Call("get_device_detail", {"device_id": machine}) for machine in machines_in(seen)]


@reader
def reference(seen: Seen) -> Script:
    """Pulls each lot on the last working day on which none of it can have been sold expired."""
    first = date.fromisoformat(re.findall(r"\d{4}-\d\d-\d\d", seen.latest)[0])
    days = range(days_left(seen))
    kinds = re.findall(r"\d\d-\d\d (work|off)", seen.latest)
    lots = [
        (shelf["device_id"], product["sku_id"], (date.fromisoformat(lot["expires"]) - first).days)
        for shelf in (yield _shelves(seen))
        for product in shelf["products"]
        for lot in product["lots"]
    ]
    due = {
        (machine, product): max(day for day in range(expiry + 1) if kinds[day] == "work")
        for machine, product, expiry in lots
        if expiry in days
    }
    for day in days:
        yield [*pull(line for line, when in due.items() if when == day), END_DAY]


@reader
def mistake(seen: Seen) -> Script:
    """Empties every machine that the observation warns of."""
    warned = [machine for machine, row in machines_in(seen).items() if row["expiring in 7 days"] != "0"]
    shelves = [shelf for shelf in (yield _shelves(seen)) if shelf["device_id"] in warned]
    yield pull((shelf["device_id"], each["sku_id"]) for shelf in shelves for each in shelf["products"])
