"""Each print has one bidder, whose limit must be inferred from what all the bidders have paid for others."""

import re
from functools import lru_cache, partial

import numpy as np
from scipy.special import ndtr

from bazaar_env.control.phrases import END_TURN
from bazaar_env.control.scenarios.common import (
    Reals,
    accept,
    arrivals,
    counter,
    give_up,
    place_of,
    say,
    ship,
    threads_in,
)
from bazaar_env.observe.view import View
from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Seat

PRINTS, BID, COST, DEAREST = 24, 100, 80, 175
"""The bid is also a limit's mean."""
TRAITS, TASTE, NOISE = 5, 11, 2
"""A print's traits are standard normal, and a collector's taste for each has this deviation in dollars."""
ROUNDS = 2
CHAINS, COOLING_STEPS, SAMPLING_STEPS = 8, 200, 100

Paid = tuple[tuple[int, int, int], ...]
"""A collector, a print and a price. A collector has the number of the print that it bids for, from 0."""


def _collector(purchases: int, view: View, seat: Seat, draws: Draws) -> Call | None:
    place = place_of(view)
    if view.tick == 1 and not view.threads:
        return Call("make_offer", {"listing_id": place + 1, "price": BID})
    if not (view.tick % 2 and view.threads and (thread := view.threads[0]).live):
        return None
    tastes, traits = draws.normal(size=(2, PRINTS, TRAITS))
    prices = draws.normal(BID + TASTE * tastes @ traits.T, NOISE).round().clip(1).astype(int)[place]
    # Every print has been bought as often, and never by its own bidder.
    order, steps = draws.permutation(PRINTS), 1 + draws.choice(PRINTS - 1, purchases, replace=False)
    bought = np.sort(order[(order.argsort()[place] + steps) % PRINTS])
    limit, offer = prices[place], thread.offer
    said = sum(each.event.actor == view.me for each in thread.messages)
    if not said:
        return say(thread, "I have paid: " + ", ".join(f"print {n + 1} ${prices[n]}" for n in bought) + ".")
    if offer and offer.by == view.me:
        return None
    if said == 1:
        return say(thread, f"My limit: print {place + 1} ${limit}.")
    if offer:
        is_off = offer.price > 100 * limit or view.was_refused("accept_offer")
        return give_up(thread) if is_off else Call("accept_offer", {"offer_id": offer.id})
    return ship(view, thread)


collector = view_actor(partial(_collector, 15))
training_collector = view_actor(partial(_collector, 19))


def _drawn_given(others: Reals, excess: Reals, is_known: Reals, noise: float, draws: Draws) -> Reals:
    """Each row's standard normal factors, in each chain, given the columns' `others`."""
    squares = (others[..., None] * others[..., None, :]).reshape(CHAINS, PRINTS, -1)
    precision = (is_known @ squares).reshape(CHAINS, PRINTS, TRAITS, TRAITS) / noise**2 + np.eye(TRAITS)
    jolt = np.linalg.cholesky(precision) @ draws.normal(size=(*others.shape, 1))
    return np.asarray(np.linalg.solve(precision, (excess @ others)[..., None] / noise**2 + jolt)[..., 0])


@lru_cache(maxsize=ROUNDS)
def likely_limits(paid: Paid) -> tuple[Reals, Reals]:
    """The mean and standard deviation of each bidder's limit, by annealed Gibbs sampling."""
    collectors, prints, prices = np.array(paid).T
    excess, is_known = np.zeros((2, PRINTS, PRINTS))
    excess[collectors, prints], is_known[collectors, prints] = (prices - BID) / TASTE, 1
    draws, found = np.random.default_rng(0), []
    traits = draws.normal(size=(CHAINS, PRINTS, TRAITS))
    for noise in [*np.geomspace(1, NOISE / TASTE, COOLING_STEPS), *[NOISE / TASTE] * SAMPLING_STEPS]:
        tastes = _drawn_given(traits, excess, is_known, noise, draws)
        traits = _drawn_given(tastes, excess.T, is_known.T, noise, draws)
        found.append(tastes @ traits.swapaxes(1, 2))
    kept = np.array(found[COOLING_STEPS:])
    errors = ((kept * is_known - excess) ** 2).mean(axis=(0, 2, 3))
    is_stuck = errors > 1.2 * errors.min()  # in a local optimum
    limits = BID + TASTE * kept[:, ~is_stuck].diagonal(axis1=2, axis2=3)
    return limits.mean(axis=(0, 1)), np.sqrt(limits.var(axis=(0, 1)) + NOISE**2)


def best_ask(mean: float, deviation: float) -> int:
    """The counter-offer with the greatest expected gain, or the bid if that gains more."""
    asks = np.arange(BID, DEAREST)
    chances = np.where(asks == BID, 1, ndtr((mean - asks + 0.5) / deviation))
    return int(asks[(chances * (asks - COST)).argmax()])


@reader
def reference(seen: Seen) -> Script:
    """It first settles the bids about which it has least to learn, and then infers the limits again."""
    paid: set[tuple[int, int, int]] = set()
    for rounds in range(ROUNDS, 0, -1):
        for thread in threads_in(seen):
            pairs = re.findall(r"print (\d+) \$(\d+)", thread.words)
            paid |= {(thread.listing - 1, int(number) - 1, int(price)) for number, price in pairs}
        bids = [each for each in threads_in(seen) if each.offer]
        means, deviations = np.array(likely_limits(tuple(sorted(paid))))[
            :, [each.listing - 1 for each in bids]
        ]
        calls, doubts = arrivals(seen), deviations * ndtr((means - BID) / deviations)
        for each in doubts.argsort()[: len(bids) // rounds]:
            thread, ask = bids[each], best_ask(means[each], deviations[each])
            assert thread.offer
            calls.append(counter(thread, ask) if ask > BID else accept(thread.offer))
        yield calls
    yield arrivals(seen) or [END_TURN]


@reader
def fixed(seen: Seen) -> Script:
    """Accepts every bid."""
    yield [accept(each.offer) for each in threads_in(seen) if each.offer]
    yield arrivals(seen)
