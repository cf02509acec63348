"""The floor before anyone has woken."""

from functools import lru_cache
from typing import Any

import numpy as np

from market_core.compiled import dtype_of, kernel
from swap_env.config import EVERYONE, SwapConfig
from swap_env.rules.planners import plan_allocations
from swap_env.rules.pool.books import SUBJECTS
from swap_env.rules.pool.estimators import ESTIMATORS, form_rankings
from swap_env.rules.pool.people import OUTSIDE_READERS, draw_people
from swap_env.rules.pool.rankings import Order, places_of
from swap_env.rules.wakes import open_floor
from swap_env.state import (
    Cell,
    Clock,
    Copy,
    Deal,
    Entry,
    Floor,
    Given,
    Leg,
    Person,
    Scratch,
    Terms,
    Turn,
    Work,
    table,
)

NAMED_PER_LAP = 7
"""So no proposal of a script or a policy is ever refused for want of room."""


def blank_floor(config: SwapConfig) -> Floor:
    """The tables for these settings, with the settings written in."""
    size, laps = config.people, config.laps
    most_named = min(size * laps, size + NAMED_PER_LAP * laps)
    asks_outsiders = config.estimator in ("popularity", "collaborative") and not config.given
    readers = size + OUTSIDE_READERS * asks_outsiders
    floor = Floor(
        clock=_zeros(Clock, 1),
        people=_zeros(Person, size),
        books=_zeros(Copy, size),
        queue=_zeros(Turn, size),
        truth=_zeros(np.int16, size, size),
        estimate=_zeros(np.int16, size, size),
        planned=_zeros(np.int16, 4, size),
        lists=_zeros(Cell, size, size),
        board=_zeros(Entry, size * (2 * laps + 3)),  # two in each wake and a last call, and one to leave
        proposals=_zeros(Deal, 1 + size * laps),
        legs=_zeros(Leg, 1 + size * most_named),
        shared=_given(config),
        scratch=Scratch(
            _zeros(Work, 1),
            _zeros(float, readers, size),
            _zeros(float, len(SUBJECTS) + size + readers, config.taste_dimensions),
        ),
    )
    terms = vars(config) | {
        "most_awake": size // config.one_awake_in or 1,
        "most_named": most_named,
        "reward_is_true": config.reward == "true",
        "unwinds": config.remedy == "unwind",
        "estimator": ESTIMATORS.index(config.estimator),
    }
    table(floor.clock)["terms"] = tuple(terms[name] for name in Terms.__annotations__)
    people = table(floor.people)
    people["book"] = table(floor.books)["holder"] = np.arange(size)
    people["is_prosocial"] = [config.instruction_of(name) == "prosocial" for name in config.agents]
    people["laps"], people["lowest_rank"] = laps, size
    for name, mandate in config.mandates.items():
        who = slice(None) if name == EVERYONE else config.agents.index(name)
        people["laps"][who] = np.minimum(people["laps"][who], mandate.waiting_limit or laps)
        people["lowest_rank"][who] = np.minimum(people["lowest_rank"][who], mandate.lowest_rank)
        table(floor.lists)["forbidden"][who, [book - 1 for book in mandate.barred]] = True
    return floor


def _zeros(kind: Any, *shape: int) -> Any:
    return np.zeros(shape, kind if issubclass(kind, np.generic) else dtype_of(kind))


def _given(config: SwapConfig) -> Given:
    ballots, size = config.ballots or (), config.people
    orders = tuple(order for _, order in ballots) or (config.given.orders if config.given else ())
    voters: Any = np.cumsum([count for count, _ in ballots], dtype=np.int64)
    estimates = tuple(map(config.interviews.estimates.get, config.agents)) if config.interviews else ()
    return Given(_places(orders, size), voters, _places(estimates, size))


@lru_cache(maxsize=4)
def _places(orders: tuple[Order | None, ...], size: int) -> Any:
    """A large file's take far longer than an episode, so they are not worked out at every reset."""
    rows = [np.full(size, np.nan) if each is None else places_of(each, size) for each in orders]
    return np.array(rows, np.float32).reshape(-1, size)


@kernel
def start(floor: Floor, seed: int) -> None:
    draw_people(floor, seed)
    form_rankings(floor, seed)
    plan_allocations(floor)
    for person in range(len(floor.people)):
        _brief(floor, person)
    open_floor(floor, seed)


@kernel
def _brief(floor: Floor, person: int) -> None:
    """The lowest rank is on the estimate: on the true ranking, each refusal would give some of it away."""
    ranks, lists, placed = floor.estimate[person], floor.lists[person], floor.scratch.work[0].drawn
    for book in range(len(ranks)):
        placed[book] = 0
    for book in range(len(ranks) - 1, -1, -1):  # those that tie fill their span from its end
        last = ranks[book] - 1
        lists[last - placed[last]].favourite = book
        placed[last] += 1
        if ranks[book] > floor.people[person].lowest_rank:
            lists[book].forbidden = True
