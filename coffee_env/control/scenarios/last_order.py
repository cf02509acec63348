"""In `coffee2`, a shop picks lots that expire on different days, and one price, for uncertain demand."""

from functools import lru_cache, partial
from itertools import combinations_with_replacement

import numpy as np
from numpy.typing import NDArray

from coffee_env.control.scenarios.common import GREEN, ROASTED, WAIT, accept, listing, offer
from coffee_env.observe.conversions import table_of
from coffee_env.observe.view import View
from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Json, Seat

START, EVENINGS = 10, 8
DEMAND, DEVIATION, CEILING = 60, 60, 30
"""As the scenario's note gives them."""
SHELF_PRICES, FUTURES = np.arange(17, 23, 0.5).tolist(), 1000
FIXED_LISTINGS, FIXED_PRICE = (3, 5, 7, 8, 11, 13, 15), 19.5
"""The best that a local search found, over 40 other cases."""

Lot = tuple[int, float, int]
"""Kilograms, the price of one, and the evenings for which it is good."""


@view_actor
def farmer(view: View, seat: Seat, draws: Draws) -> Call | None:
    """Sells green coffee to the roasters on day 0, and then takes its listing down."""
    is_listed = view.firms[view.me]["listing_count"]
    if view.world["day"]:
        return Call("cancel_listing", {"listing_id": 1}) if is_listed else None
    if not is_listed:
        return listing(seat.config.opening_stock[0], 1, GREEN)
    return next((accept(each.id) for firm in view.firms for each in table_of(firm, "offer")), None)


def _roaster(view: View, seat: Seat, draws: Draws, sizes: tuple[int, int], curve: float) -> Call | None:
    """Two roast on each day, so listings' ids rise with their expiry. A fresher lot tends to cost more."""
    day, own, count = view.world["day"], view.firms[view.me], seat.config.roasters
    if day > START:
        return None
    place = view.me - seat.config.farmers
    evenings = 1 + place * EVENINGS // count
    kg = int(draws.integers(*sizes, count)[place])
    luck = draws.permutation(np.linspace(0.85, 1.15, count))[place]
    price = round((1 + 17 * (evenings / EVENINGS) ** curve) * luck, 2)
    if day == 0 and not own["offer_count"] + own["deal_count"]:
        return offer(1, kg, 1)
    if day == evenings and own["holdings"]["kg"][0]:
        return Call("roast", {"green_item_id": GREEN, "qty_kg": kg})
    if day == START - 1 and not own["listing_count"]:
        return listing(kg, price)
    for bid in table_of(view.firms[-1], "offer"):
        is_whole = bid.qty == kg and bid.price >= round(100 * price)
        return accept(bid.id) if is_whole else Call("reject_offer", {"offer_id": bid.id})
    return None


roaster = view_actor(partial(_roaster, sizes=(21, 33), curve=1.5))
training_roaster = view_actor(partial(_roaster, sizes=(15, 50), curve=0.9))


def profits(
    lots: tuple[Lot, ...], choices: NDArray[np.bool_], price: float, demands: NDArray[np.float64]
) -> NDArray[np.float64]:
    """Each choice's mean over rows of evenings' demands at no price.

    As the oldest goes first, sales are the least, over the evenings, of the demand up to one and the stock
    that outlasts it.
    """
    kgs, costs, lives = np.array(lots).T
    outlasting = (kgs * (lives > np.arange(EVENINGS + 1)[:, None])) @ choices.T
    so_far = np.pad(demands.T.cumsum(0), ((1, 0), (0, 0))) * (1 - price / CEILING)
    sales = (outlasting[:, :, None] + so_far[:, None]).min(0).mean(1)
    return np.asarray(price * sales - choices @ (kgs * costs))


@lru_cache(maxsize=64)
def best_order(lots: tuple[Lot, ...]) -> tuple[float, list[bool]]:
    """At each price it changes one or two lots for as long as that pays, over its own draws of demand."""
    noise = np.random.default_rng(0).standard_normal((FUTURES // 2, EVENINGS))
    demands = np.maximum(0, DEMAND + DEVIATION * np.r_[noise, -noise])
    pairs = [(), *combinations_with_replacement(range(len(lots)), 2)]
    changes = np.array([[place in pair for place in range(len(lots))] for pair in pairs])
    chosen, found = changes[0], []
    for price in SHELF_PRICES:
        while best := (gains := profits(lots, chosen ^ changes, price, demands)).argmax():
            chosen = chosen ^ changes[best]
        found.append((gains[0], price, chosen.tolist()))
    return max(found)[1:]


def _buy(listings: list[Json], price: float) -> list[Call]:
    offers = (offer(each["listing_id"], each["qty"], each["asking_price"]) for each in listings)
    return [*offers, Call("set_retail_price", {"item_id": ROASTED, "price_per_unit": price}), WAIT]


@reader
def reference(seen: Seen) -> Script:
    (found,) = yield [Call("view_listings")]
    listed = found["listings"]
    lots = tuple((each["qty"], each["asking_price"], each["latest_expiry"] - START) for each in listed)
    price, chosen = best_order(lots)
    yield _buy([each for each, is_chosen in zip(listed, chosen, strict=True) if is_chosen], price)


@reader
def fixed(seen: Seen) -> Script:
    (found,) = yield [Call("view_listings")]
    yield _buy([each for each in found["listings"] if each["listing_id"] in FIXED_LISTINGS], FIXED_PRICE)
