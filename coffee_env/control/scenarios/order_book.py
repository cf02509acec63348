"""A farm with no cash has more orders than it can grow for. Those that pay best also pay last."""

import re
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from coffee_env.control.scenarios.common import (
    GREEN,
    OFFERS,
    WAIT,
    accept,
    listing,
    offer,
    on_hand,
    sleep_until,
)
from market_agents.scenario_players import Draws, Script, Seen, actor, reader
from market_core import Call, Seat

DAYS = range(4, 17, 2)
"""Those on which the seat is asked. Buyers pay and withdraw on the days between."""
COST, BUYERS, TERMS = 10, "ABC", (0, 2, 4)
BEAM, GROWTH = 40_000, 1.1
"""The plans that the search keeps, and how much more it values money that comes one turn sooner."""
FIXED_OFFERS = (
    (1, 4, 10, 13, 14, 9, 6, 7, 2, 12, 16, 8, 19),
    (11,),
    (14, 9, 10, 7, 13, 8, 11, 12, 16),
    (13, 16, 11, 19),
    (15, 13, 16),
    (18, 17, 16),
    (21, 20, 19),
)
"""The ids that `fixed` tries on each day, in order. A local search over 600 other cases found them."""


class Order(NamedTuple):
    id: int
    kg: int
    price: float
    terms: int
    last_day: int


def _plant_all(seen: Seen) -> list[Call]:
    kg = int(re.findall(r"Cash \$([\d,]+)", seen.latest)[0].replace(",", "")) // COST
    return [Call("produce_item", {"item_id": GREEN, "quantity": kg})] if kg else []


def _first_crop(seat: Seat) -> int:
    return int(seat.config.opening_cash // COST)


@actor
def opener(seen: Seen, seat: Seat, draws: Draws) -> Script:
    """Ties up all the cash in a crop, which it sells at cost on terms that outlast the episode."""
    yield _plant_all(seen)
    yield from sleep_until(seen, 2)
    yield [listing(on_hand(seen, GREEN), 2 * COST, GREEN), listing(_first_crop(seat), COST, GREEN)]
    while True:
        (found,) = yield [OFFERS]
        yield [*(accept(each["offer_id"]) for each in found["offers"] if each["listing_id"] == 2), WAIT]


def _buyer(seen: Seen, seat: Seat, draws: Draws, sizes: tuple[int, int], dollars_a_day: float) -> Script:
    """Each has its own terms, and one order that ends on each of the seat's days."""
    place, shape = BUYERS.index(seat.agent[-1]), (len(BUYERS), len(DAYS))
    kgs, luck = draws.integers(*sizes, shape)[place], draws.uniform(-0.3, 0.3, shape)[place]
    prices = (13.5 + dollars_a_day * TERMS[place] + kgs / 100 + luck).round(1)
    orders = zip(kgs.tolist(), prices.tolist(), DAYS, strict=True)
    yield from sleep_until(seen, DAYS[0] - 1)
    made = yield [offer(1, kg, price, TERMS[place], f"Until day {last}.") for kg, price, last in orders]
    if place == 0:
        yield [offer(2, _first_crop(seat), COST, 90)]
    for day, ending in zip(DAYS, made, strict=True):
        yield from sleep_until(seen, day + 1)
        _, owed = yield [Call("withdraw_offer", {"offer_id": ending["offer_id"]}), Call("view_payables")]
        payable = (each["invoice_id"] for each in owed["invoices"] if each["due_day"] <= day + 1)
        yield [*(Call("pay_invoice", {"invoice_id": each}) for each in payable), WAIT]


buyer = actor(partial(_buyer, sizes=(40, 100), dollars_a_day=1.25))
training_buyer = actor(partial(_buyer, sizes=(20, 130), dollars_a_day=0.7))


@lru_cache(maxsize=64)
def best_days(orders: tuple[Order, ...], stock: int) -> list[int]:
    """The day on which to accept each order, or 0. A beam search decides day by day, and order by order."""
    turns = np.arange(len(DAYS))
    days = np.zeros((1, len(orders)), np.int8)
    funds = np.full((1, len(DAYS)), float(stock * COST))  # what each turn could still ship, at cost
    promise = np.zeros(1)
    for turn, day in enumerate(DAYS):
        for place, order in enumerate(orders):
            if day > order.last_day:
                continue
            cost, revenue = order.kg * COST, round(order.kg * order.price, 2)
            regrown = turn + 2 + order.terms // DAYS.step
            gain = revenue * GROWTH ** -min(regrown, len(DAYS)) - cost * GROWTH ** -(turn + 0.5)
            can = (days[:, place] == 0) & (funds[:, turn] > cost - 0.005)
            days = np.r_[days, days[can] + np.int8(day) * (np.arange(len(orders)) == place)]
            funds = np.r_[funds, funds[can] - cost * (turns >= turn) + revenue * (turns >= regrown)]
            promise = np.r_[promise, promise[can] + gain]
            if len(promise) > BEAM:
                kept = np.argpartition(-promise, BEAM)[:BEAM]
                days, funds, promise = days[kept], funds[kept], promise[kept]
    margins = [order.kg * (order.price - COST) for order in orders]
    return list(map(int, days[((days > 0) @ margins).argmax()]))


@reader
def reference(seen: Seen) -> Script:
    (found,) = yield [OFFERS]
    orders = tuple(
        Order(
            each["offer_id"],
            each["qty"],
            each["offered_price"],
            each["payment_terms_days"],
            int(re.findall(r"\d+", each["message"])[0]),
        )
        for each in reversed(found["offers"])
    )
    plan = list(zip(orders, best_days(orders, on_hand(seen, GREEN)), strict=True))
    for day in DAYS:
        yield [*(accept(order.id) for order, when in plan if when == day), *_plant_all(seen), WAIT]


@reader
def fixed(seen: Seen) -> Script:
    for offers in FIXED_OFFERS:
        yield [*map(accept, offers), *_plant_all(seen), WAIT]
