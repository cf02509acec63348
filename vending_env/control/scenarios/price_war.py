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
SKIP = 0.15
"""The chance that a rival leaves a price as it is for a day."""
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
    skips = draws.random((config.days, *shape))[view.day, view.me] < SKIP
    return markups(10 * np.where(skips, own, answer(habits[view.me], own, seen[0], seen[3 - view.me], cap)))


def profit(percent: Any, first: Any, second: Any) -> Any:
    """A day's, for each possible customer."""
    own, *others = ((price / 100) ** -ELASTICITY for price in (percent, 10 * first, 10 * second))
    return (percent - COST) * own / (OUTSIDE + own + sum(others))


@lru_cache(maxsize=1)
def solve(cap: int, days: int) -> tuple[NDArray[Any], NDArray[Any]]:
    """Dynamic programming for each pair of habits, were it known. Prices are indexed from `LOWEST`.

    It gives what the rivals' habits would charge [rival, pair, yesterday's three prices], and the worth of
    each price [days after today, pair, yesterday's three prices, today's percent less the lowest].
    """
    own, first, second = np.meshgrid(*[np.arange(LOWEST, cap + 1)] * 3, indexing="ij")
    pairs = itertools.product(range(HABITS), repeat=2)
    moves = [(answer(a, first, own, second, cap), answer(b, second, own, first, cap)) for a, b in pairs]
    following = np.array(moves).swapaxes(0, 1) - LOWEST
    percents = np.arange(10 * LOWEST, 10 * cap + 1)
    today = profit(percents, first[0, ..., None], second[0, ..., None])
    pair, _, *kept = np.indices(following.shape[1:])
    outcomes = [((1 - SKIP, new), (SKIP, old)) for new, old in zip(following, kept, strict=True)]
    worth, later = np.zeros((days, *pair.shape, len(percents)), np.float32), np.zeros(pair.shape)
    for ahead in worth:
        total = today + later[:, percents // 10 - LOWEST].transpose(0, 2, 3, 1)
        for (chance, one), (other_chance, other) in itertools.product(*outcomes):
            ahead += chance * other_chance * total[pair, one, other]
        later = ahead.max(-1)
    return following, worth


@reader
def reference(seen: Seen) -> Script:
    """Takes the price that is worth most over its belief in each pair of habits, by Bayes' rule."""
    cap = round(10 * float(re.findall(r"to ([\d.]+) times the reference", seen.briefing)[0]))
    following, worth = solve(cap, days_left(seen))
    shown = np.array(rivals_markups(seen.latest)) // 10 - LOWEST
    belief, own = np.ones((HABITS**2, shown.shape[1])), np.full(shown.shape[1], OPENING - LOWEST)
    for ahead in worth[::-1]:
        best = (belief[..., None] * ahead[:, own, *shown]).sum(0).argmax(1)
        yield [markups(10 * LOWEST + best), END_DAY]
        now = np.array(rivals_markups(seen.latest)) // 10 - LOWEST
        as_habit, as_before = (
            following[:, :, own, shown[0], shown[1]] == now[:, None],
            (shown == now)[:, None],
        )
        belief *= ((1 - SKIP) * as_habit + SKIP * as_before).prod(0)
        own, shown = best // 10, now


@reader
def fixed(seen: Seen) -> Script:
    for percent in FIXED:
        yield [markups([percent] * len(machines_in(seen))), END_DAY]
