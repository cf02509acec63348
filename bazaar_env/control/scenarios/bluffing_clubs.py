"""Clubs of collectors bid for ten units. The poor bid nearly all they have, and the rich bid like them."""

import re
from functools import cache, lru_cache, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bazaar_env.control.phrases import END_TURN
from bazaar_env.control.scenarios.common import (
    ReadThread,
    arrivals,
    counter,
    give_up,
    place_of,
    say,
    ship,
    stock_in,
    threads_in,
)
from bazaar_env.observe.view import View
from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Floats, Seat

COLLECTORS = ("Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivo", "Jo")
PURSES = tuple(range(10, 110, 10))
RICH = 280
"""A club with this many dollars bluffs."""
HELD_BACK = (0, 10, 20, 30)
"""What a poorer one keeps out of its bid."""
CLUBS_A_UNIT = 3
ROUNDS = 3
FIXED_PRICES = (310, 290, 270)

Dollars = NDArray[np.int64]


class Club(NamedTuple):
    members: tuple[int, ...]
    bid: int


@cache
def _poor_bids(size: int) -> list[int]:
    limits = map(sum, combinations(PURSES, size))
    return [limit - kept for limit in limits if limit < RICH for kept in HELD_BACK]


def _buyer(size: int, view: View, seat: Seat, draws: Draws) -> Call | None:
    if not view.tick % 2:
        return None
    place, purses = place_of(view), draws.permutation(PURSES)
    clubs = list(combinations(range(len(COLLECTORS)), size))
    members = clubs[draws.permutation(len(clubs))[place]]
    limit, listing = int(purses[list(members)].sum()), 1 + place // CLUBS_A_UNIT
    if view.tick == 1 and not view.threads:
        if seat.config.calls_per_tick - view.calls_left < listing:  # so that a unit's threads stand together
            return Call("view_listing", {"listing_id": listing})
        bids = [limit - kept for kept in HELD_BACK] if limit < RICH else _poor_bids(size)
        bid = bids[int(draws.random(place + 1)[place] * len(bids))]
        return Call("make_offer", {"listing_id": listing, "price": bid})
    for thread in (each for each in view.threads if each.live):
        if not thread.messages:
            return say(thread, f"We can go no higher. {', '.join(COLLECTORS[each] for each in members)}")
        if (offer := thread.offer) and offer.by != view.me:
            is_off = offer.price > 100 * limit or view.was_refused("accept_offer")
            return give_up(thread) if is_off else Call("accept_offer", {"offer_id": offer.id})
        return ship(view, thread)
    return None


buyer = view_actor(partial(_buyer, 5))
training_buyer = view_actor(partial(_buyer, 4))


@lru_cache(maxsize=1)
def posterior(clubs: tuple[Club, ...], purses: tuple[int, ...] = PURSES) -> tuple[Dollars, Floats]:
    """The clubs' limits under each deal of the purses that fits their bids, and each deal's likelihood."""
    deals = np.zeros((1, 0), np.int8)
    for dealt, purse in enumerate(purses):
        deals = np.concatenate([np.insert(deals, place, purse, axis=1) for place in range(dealt + 1)])
    for members, bid in clubs:
        limit = deals[:, members].sum(axis=1, dtype=np.int16)
        deals = deals[(limit >= RICH) | np.isin(limit - bid, HELD_BACK)]
    limits = np.column_stack([deals[:, club.members].sum(axis=1) for club in clubs])
    bluffs = [_poor_bids(len(members)).count(bid) / len(_poor_bids(len(members))) for members, bid in clubs]
    return limits, np.where(limits >= RICH, bluffs, 1 / len(HELD_BACK)).prod(axis=1)


def _club(thread: ReadThread) -> Club:
    names, bid = re.findall(r'higher\. (.*)"', thread.words)[0], re.findall(r"of \$(\d+)", thread.words)[0]
    return Club(tuple(map(COLLECTORS.index, names.split(", "))), int(bid))


def best_ask(limits: Dollars, chances: Floats, cost: float, rounds: int) -> tuple[float, int, int]:
    """The expected gain from one unit, which club to ask first, and for what. A column is a club's limits."""
    best = 0.0, 0, 0
    for club in range(limits.shape[1] if rounds else 0):
        for price in set(limits[:, club].tolist()):
            leaves = limits[:, club] < price
            gain = float(chances[~leaves].sum()) * (price - cost)
            if rounds > 1 and leaves.any():
                gain += best_ask(np.delete(limits[leaves], club, 1), chances[leaves], cost, rounds - 1)[0]
            best = max(best, (gain, club, price))
    return best


def _bidders(seen: Seen) -> dict[str, list[ReadThread]]:
    """For each unit that is still free, the threads whose bids stand."""
    threads = threads_in(seen)
    taken = {each.unit for each in threads if "agreed" in each.words}
    bids = {unit: [each for each in threads if each.unit == unit and each.offer] for unit in stock_in(seen)}
    return {unit: standing for unit, standing in bids.items() if standing and unit not in taken}


@reader
def reference(seen: Seen) -> Script:
    """Bayes' rule over every deal of the purses, and dynamic programming over each unit's clubs."""
    limits, chances = posterior(tuple(map(_club, threads_in(seen))))
    for rounds in range(ROUNDS, -1, -1):
        calls, asked = arrivals(seen), {}
        for unit, threads in _bidders(seen).items():
            own = limits[:, [each.id - 1 for each in threads]]
            _, club, price = best_ask(own, chances, stock_in(seen)[unit].cost, rounds)
            if price:
                calls.append(counter(threads[club], price))
                asked[threads[club].id] = price
        yield calls or [END_TURN]
        for thread in (each for each in threads_in(seen) if each.id in asked):
            fits = (limits[:, thread.id - 1] >= asked[thread.id]) == thread.is_committed
            limits, chances = limits[fits], chances[fits]


@reader
def fixed(seen: Seen) -> Script:
    """Asks each unit's clubs in turn, for falling prices."""
    for price in FIXED_PRICES:
        yield [counter(first, price) for first, *_ in _bidders(seen).values()] or [END_TURN]
    yield arrivals(seen) or [END_TURN]
