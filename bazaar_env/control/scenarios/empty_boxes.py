"""Most of the sellers ship empty boxes. Each counts the swindlers among a few others, and swindlers lie."""

import re
from functools import lru_cache, partial
from math import comb
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bazaar_env.control.phrases import END_TURN
from bazaar_env.control.scenarios.common import arrivals, give_up, list_stock, ship, threads_in
from bazaar_env.observe.view import View
from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Floats, Seat

PRICE = 20
SWINDLERS = 15
ROUNDS, PARCELS_A_ROUND = 3, 3


class Report(NamedTuple):
    """Sellers are numbered by their listings, from 0."""

    named: tuple[int, ...]
    swindlers: int


def _seller(size: int, view: View, seat: Seat, draws: Draws) -> Call | None:
    if view.tick == 1:
        return _set_up(size, view, seat.config.traders - 1, draws)
    for thread in (each for each in view.threads if each.live and view.tick % 2):
        if offer := thread.offer:
            is_off = offer.price < thread.listing.price or view.was_refused("accept_offer")
            return give_up(thread) if is_off else Call("accept_offer", {"offer_id": offer.id})
        return ship(view, thread)
    return None


def _set_up(size: int, view: View, sellers: int, draws: Draws) -> Call | None:
    """A swindler parts with its unit, and puts the listing up again."""
    if not view.listings:
        return Call("relist", {"listing_id": view.closed[0].id}) if view.closed else list_stock(view)
    (listing,), swindles = view.listings, draws.permutation(sellers) < SWINDLERS
    me, lots = listing.id - 1, draws.random((2, sellers, sellers))
    if listing.price == 100 * PRICE:
        return Call("mark_sold", {"listing_id": listing.id}) if swindles[me] and view.stock else None
    named = np.sort([each for each in lots[0, me].argsort() if each != me][:size])
    made_up = lots[1, me, 1:].argsort()[:size] < SWINDLERS
    count = (made_up if swindles[me] else swindles[named]).sum()
    report = f"Swindlers among listings {', '.join(map(str, named + 1))}: {count}"
    return Call("edit_listing", {"listing_id": listing.id, "price": PRICE, "description": report})


seller = view_actor(partial(_seller, 9))
training_seller = view_actor(partial(_seller, 4))


@lru_cache(maxsize=1)
def posterior(reports: tuple[Report, ...], swindlers: int) -> tuple[NDArray[np.bool_], Floats]:
    """Each choice of swindlers under which the others all tell the truth, and its likelihood."""
    sellers = len(reports)
    rings = np.arange(2**sellers, dtype=np.uint32)
    rings = rings[np.bitwise_count(rings) == swindlers]
    for me, (named, count) in enumerate(reports):
        is_true = np.bitwise_count(rings & sum(1 << each for each in named)) == count
        rings = rings[is_true | (rings >> me & 1 == 1)]
    swindles = rings[:, None] >> np.arange(sellers) & 1 == 1
    lies = [comb(swindlers, n) * comb(sellers - swindlers - 1, len(named) - n) for named, n in reports]
    return swindles, np.where(swindles, np.divide(lies, max(lies)), 1).prod(axis=1)


def reports_in(seen: Seen) -> tuple[Report, ...]:
    found = re.findall(r"- listing (\d+): .*among listings (.*): (\d+)", seen.observations[0])
    return tuple(
        Report(tuple(int(each) - 1 for each in named.split(", ")), int(count))
        for _, named, count in sorted(found, key=lambda each: int(each[0]))
    )


def buy(seller: int) -> Call:
    return Call("make_offer", {"listing_id": seller + 1, "price": PRICE})


@reader
def reference(seen: Seen) -> Script:
    """Bayes' rule over every choice of swindlers. It buys from the safest, and learns from what comes."""
    swindles, chances = posterior(reports_in(seen), SWINDLERS)
    tried: list[int] = []
    for _ in range(ROUNDS):
        safest = [int(each) for each in (chances @ swindles).argsort(kind="stable") if each not in tried]
        tried += safest[:PARCELS_A_ROUND]
        yield list(map(buy, safest[:PARCELS_A_ROUND]))
        yield arrivals(seen) or [END_TURN]
        for thread in threads_in(seen):
            fits = swindles[:, thread.listing - 1] == ("received nothing" in thread.words)
            swindles, chances = swindles[fits], chances[fits]


@reader
def fixed(seen: Seen) -> Script:
    """Spends the whole budget on the first listings."""
    yield list(map(buy, range(ROUNDS * PARCELS_A_ROUND)))
    yield arrivals(seen)
