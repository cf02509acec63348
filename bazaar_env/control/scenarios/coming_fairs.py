"""Stallholders bid for stock for the coming weeks' fairs. What a fair pays rises and falls in waves."""

import re
from functools import lru_cache, partial

import numpy as np
from scipy.optimize import leastsq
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

BID, COST = 100, 80
"""The bid is also what a fair pays on average."""
WAVES, AMPLITUDE, NOISE = 5, 15, 1
SPEEDS = 2 * np.pi / 10, 2 * np.pi / 2
"""The slowest and fastest, in radians a week."""
ROUNDS = 2
MOST_TRIES = 600
"""Of the reference's search for the waves."""
MIDDLE = 20
"""The search counts weeks from this one, so that a change of speed hardly shifts a wave's phase."""

Record = tuple[tuple[int, int], ...]
"""Weeks and their prices, in order."""


def _draw_waves(draws: Draws) -> Reals:
    """A row of speeds, and a row of phases."""
    return np.array([draws.uniform(*SPEEDS, WAVES), draws.uniform(0, 2 * np.pi, WAVES)])


def _angles(waves: Reals, weeks: Reals) -> Reals:
    speeds, phases = waves.reshape(2, -1)
    return np.asarray(weeks[:, None] * speeds + phases)


def _prices(waves: Reals, weeks: Reals) -> Reals:
    return np.asarray(BID + AMPLITUDE * np.sin(_angles(waves, weeks)).sum(axis=1))


def _slopes(waves: Reals, weeks: Reals) -> Reals:
    by_phase = AMPLITUDE * np.cos(_angles(waves, weeks))
    return np.hstack([weeks[:, None] * by_phase, by_phase])


def _stallholder(past_weeks: int, view: View, seat: Seat, draws: Draws) -> Call | None:
    place = place_of(view)
    if view.tick == 1 and not view.threads:
        return Call("make_offer", {"listing_id": place + 1, "price": BID})
    if not (view.tick % 2 and view.threads and (thread := view.threads[0]).live):
        return None
    weeks = np.arange(1.0, past_weeks + seat.config.traders)
    prices = draws.normal(_prices(_draw_waves(draws), weeks), NOISE).round().astype(int)
    limit, offer = prices[past_weeks + place], thread.offer
    said = sum(each.event.actor == view.me for each in thread.messages)
    if not said:
        past = ", ".join(f"week {week} paid ${price}" for week, price in enumerate(prices[:past_weeks], 1))
        return say(thread, f"For week {past_weeks + place + 1}." + f" The record: {past}." * (not place))
    if offer and offer.by == view.me:
        return None
    if said == 1:
        return say(thread, f"My week {past_weeks + place + 1} pays ${limit}.")
    if offer:
        is_off = offer.price > 100 * limit or view.was_refused("accept_offer")
        return give_up(thread) if is_off else Call("accept_offer", {"offer_id": offer.id})
    return ship(view, thread)


stallholder = view_actor(partial(_stallholder, 36))
training_stallholder = view_actor(partial(_stallholder, 48))


@lru_cache(maxsize=ROUNDS)
def _fit(known: Record) -> tuple[Reals, float]:
    """The waves, and their mean squared error.

    Least squares has many local optima here, so each try draws some of the best waves so far afresh. Gaps
    among the weeks make more of them, so it starts from the fit to the weeks before the first gap.
    """
    weeks, prices = np.array(known, float).T
    unbroken = int((weeks == np.arange(1, len(weeks) + 1)).sum())
    draws = np.random.default_rng(0)
    start = best = _fit(known[:unbroken])[0] if unbroken < len(known) else _draw_waves(draws)
    weeks, least = weeks - MIDDLE, np.inf
    for _ in range(MOST_TRIES):
        waves, _, fit, *_ = leastsq(
            lambda waves: _prices(waves, weeks) - prices,
            start.ravel(),
            Dfun=lambda waves: _slopes(waves, weeks),
            full_output=True,
            maxfev=25,
        )
        if (error := np.mean(fit["fvec"] ** 2)) < least:
            best, least = waves.reshape(2, -1), error
        if least < NOISE**2:
            break
        start = np.where(draws.permutation(WAVES) <= draws.integers(WAVES), _draw_waves(draws), best)
    return best, least


def forecast(known: Record, coming: tuple[int, ...]) -> tuple[Reals, Reals]:
    """The mean and standard deviation of the coming weeks' prices."""
    (waves, error), ahead = _fit(known), np.array(coming, float) - MIDDLE
    past, future = _slopes(waves, np.array(known, float)[:, 0] - MIDDLE), _slopes(waves, ahead)
    covariance = np.linalg.inv(past.T @ past / max(error, NOISE**2) + np.eye(2 * WAVES))
    return _prices(waves, ahead), np.sqrt((future @ covariance * future).sum(axis=1) + NOISE**2)


def best_ask(mean: float, deviation: float) -> int:
    """The counter-offer with the greatest expected gain, or the bid if that gains more."""
    asks = np.arange(BID, BID + WAVES * AMPLITUDE)
    chances = np.where(asks == BID, 1, ndtr((mean - asks + 0.5) / deviation))
    return int(asks[(chances * (asks - COST)).argmax()])


@reader
def reference(seen: Seen) -> Script:
    """Fits the waves. It first settles the bids about which it has least to learn, and then fits again."""
    for rounds in range(ROUNDS, 0, -1):
        known = re.findall(r"week (\d+) (?:paid|pays) \$(\d+)", "".join(seen.observations))
        bids = [each for each in threads_in(seen) if each.offer]
        means, deviations = forecast(
            tuple(sorted({(int(week), int(price)) for week, price in known})),
            tuple(int(re.findall(r"For week (\d+)", each.words)[0]) for each in bids),
        )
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
