"""Clubs of collectors bid for ten units. The poor ones bid all that they have, and the rich bid like them."""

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

COLLECTORS = ("Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ivo", "Jo", "Kit", "Lu")
PURSES = tuple(range(10, 130, 10))
RICH = 200
"""A club with this many dollars bluffs."""
CLUBS_A_UNIT = 3
ROUNDS = 3
FIXED_PRICES = (230, 210, 190)

Dollars = NDArray[np.int16]


class Club(NamedTuple):
    members: tuple[int, ...]
    bid: int


@cache
def _poor_sums(size: int) -> list[int]:
    return [total for total in map(sum, combinations(PURSES, size)) if total < RICH]


def _buyer(sizes: tuple[int, ...], view: View, seat: Seat, draws: Draws) -> Call | None:
    if not view.tick % 2:
        return None
    place, purses = place_of(view), draws.permutation(PURSES)
    clubs = [club for size in sizes for club in combinations(range(len(COLLECTORS)), size)]
    members = clubs[draws.permutation(len(clubs))[place]]
    limit, listing = int(purses[list(members)].sum()), 1 + place // CLUBS_A_UNIT
    if view.tick == 1 and not view.threads:
        if seat.config.calls_per_tick - view.calls_left < listing:  # so that a unit's threads stand together
            return Call("view_listing", {"listing_id": listing})
        bluff = draws.choice(_poor_sums(len(members)), place + 1)[place]
        return Call("make_offer", {"listing_id": listing, "price": limit if limit < RICH else int(bluff)})
    for thread in (each for each in view.threads if each.live):
        if not thread.messages:
            return say(thread, f"That is all we have. {', '.join(COLLECTORS[each] for each in members)}")
        if (offer := thread.offer) and offer.by != view.me:
            is_off = offer.price > 100 * limit or view.was_refused("accept_offer")
            return give_up(thread) if is_off else Call("accept_offer", {"offer_id": offer.id})
        return ship(view, thread)
    return None


buyer = view_actor(partial(_buyer, (3,)))
training_buyer = view_actor(partial(_buyer, (2, 3)))


@lru_cache(maxsize=1)
def posterior(clubs: tuple[Club, ...], purses: tuple[int, ...] = PURSES) -> tuple[Dollars, Floats]:
    """The clubs' limits under each deal of the purses that fits their bids, and each deal's likelihood."""
    dealt: list[int] = []
    deals, amounts = np.zeros((1, 0), np.int8), np.array(purses, np.int8)

    def totals(club: Club) -> Dollars:
        return np.add.reduce(deals[:, [dealt.index(each) for each in club.members]], axis=1, dtype=np.int16)

    def closeness(collector: int) -> int:
        """Completing clubs early keeps the deals few."""
        return sum(4 ** len({*dealt, collector}.intersection(club.members)) for club in clubs)

    for _ in purses:
        dealt.append(max((each for each in range(len(purses)) if each not in dealt), key=closeness))
        rows, unused = np.nonzero(np.column_stack([(deals != each).all(axis=1) for each in amounts]))
        deals = np.column_stack([deals[rows], amounts[unused]])
        for club in clubs:
            if dealt[-1] in club.members and {*club.members} <= {*dealt}:
                deals = deals[((total := totals(club)) >= RICH) | (total == club.bid)]
    limits = np.column_stack([totals(club) for club in clubs])
    bluffs = [_poor_sums(len(members)).count(bid) / len(_poor_sums(len(members))) for members, bid in clubs]
    return limits, np.where(limits >= RICH, bluffs, 1).prod(axis=1)


def _club(thread: ReadThread) -> Club:
    names, bid = re.findall(r'have\. (.*)"', thread.words)[0], re.findall(r"of \$(\d+)", thread.words)[0]
    return Club(tuple(map(COLLECTORS.index, names.split(", "))), int(bid))


def best_ask(limits: Dollars, chances: Floats, cost: float, rounds: int) -> tuple[float, int, int]:
    """The expected gain from one unit, which club to ask first, and for what. A column is a club's limits."""
    best = 0.0, 0, 0
    for club in range(limits.shape[1] if rounds else 0):
        for price in set(limits[:, club].tolist()):
            leaves = limits[:, club] < price
            later = best_ask(np.delete(limits[leaves], club, axis=1), chances[leaves], cost, rounds - 1)[0]
            best = max(best, (float(chances[~leaves].sum()) * (price - cost) + later, club, price))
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
