"""Two rivals stand at each site, and each prices there by a hidden habit. Prices are in tens of percent."""

import itertools
import re
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Seat
from vending_env.control.scenarios.common import END_DAY, days_left, machines_in, markups, rivals_markups
from vending_env.observe.view import View
from vending_env.state import table

HABITS = 4
LOWEST, OPENING, LOWEST_CUT = 10, 15, 13
ELASTICITY, OUTSIDE, COST = 8, 0.01, 60
FIXED = (130,) * 13 + (110,)
"""The best sequence that a search on seeds from 1000 found."""


def answer(habit: Any, own: Any, one: Any, other: Any, cap: int) -> Any:
    """A rival's price, from yesterday's. The habits are in the order of the scenario's note."""
    low, high = np.minimum(one, other), np.maximum(one, other)
    cut = np.where(low > LOWEST_CUT, low - 1, cap)
    return np.choose(habit, [low, cut, own + np.sign(low - own), own + np.sign(high - own)])


@view_actor
def opener(view: View, seat: Seat, draws: Draws) -> Call | None:
    is_first_call = view.calls_left == seat.config.calls_per_day
    return markups([10 * OPENING] * seat.config.machines) if is_first_call else None


@view_actor
def rival(view: View, seat: Seat, draws: Draws) -> Call | None:
    config, cap = seat.config, round(10 * seat.config.price_cap)
    if view.calls_left < config.calls_per_day:
        return None
    shape = config.operators, config.machines
    habits, prices = draws.integers(HABITS, size=shape), draws.integers(LOWEST_CUT, cap + 1, shape)
    if view.day == 0:
        return markups(10 * prices[view.me])
    seen = np.rint(100 * table(view.shop.machines)["rivals_markups"]).astype(int).T // 10
    own = np.array([10 * view.prices(at + 1)[0] // view.reference[0] for at in range(config.machines)])
    return markups(10 * answer(habits[view.me], own, seen[0], seen[3 - view.me], cap))


def profit(percent: Any, first: Any, second: Any) -> Any:
    """A day's, for each possible customer."""
    own, *others = ((price / 100) ** -ELASTICITY for price in (percent, 10 * first, 10 * second))
    return (percent - COST) * own / (OUTSIDE + own + sum(others))


@lru_cache(maxsize=4)
def solve(cap: int, days: int) -> tuple[NDArray[Any], NDArray[Any], NDArray[Any]]:
    """Dynamic programming for each pair of habits, were it known. Prices are indexed from `LOWEST`.

    It gives the rivals' next prices [rival, pair, own price, first's, second's], the worth of each price
    [days after today, pair, own price, first's, second's], and the best percent among those that rivals
    round down to it [own price, first's, second's].
    """
    own, first, second = np.meshgrid(*[np.arange(LOWEST, cap + 1)] * 3, indexing="ij")
    pairs = itertools.product(range(HABITS), repeat=2)
    moves = [(answer(a, first, own, second, cap), answer(b, second, own, first, cap)) for a, b in pairs]
    following = np.array(moves).swapaxes(0, 1) - LOWEST
    today = np.array([profit(np.minimum(10 * own + odd, 10 * cap), first, second) for odd in range(10)])
    pair, worth = np.indices(following.shape[1:])[0], [np.broadcast_to(today.max(0), following.shape[1:])]
    for _ in range(1, days):
        worth.append(worth[0] + worth[-1].max(1)[pair, following[0], following[1]])
    return following, np.array(worth), 10 * own + today.argmax(0)


@reader
def reference(seen: Seen) -> Script:
    """Takes the price that is worth most on average over the pairs of habits that fit all it has seen."""
    cap = round(10 * float(re.findall(r"to ([\d.]+) times the reference", seen.briefing)[0]))
    following, worth, percents = solve(cap, days_left(seen))
    pairs, sites = np.arange(HABITS**2)[:, None], len(machines_in(seen))
    fits, own, foreseen = np.ones((len(pairs), sites), bool), np.full(sites, OPENING - LOWEST), None
    for ahead in worth[::-1]:
        shown = np.array(rivals_markups(seen.latest)) // 10 - LOWEST
        if foreseen is not None:
            fits &= (foreseen == shown[:, None]).all(0)
        first, second = foreseen = following[:, :, own, shown[0], shown[1]]
        own = (fits[..., None] * ahead[pairs, :, first, second]).sum(0).argmax(1)
        yield [markups(np.rint(np.average(percents[own, first, second], 0, fits))), END_DAY]


@reader
def fixed(seen: Seen) -> Script:
    for percent in FIXED:
        yield [markups([percent] * len(machines_in(seen))), END_DAY]
