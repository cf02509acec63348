"""Ten swaps lead to a favourite in many ways, and few of them leave it in a short ring of hand-overs.

People stand on rungs, with the seat's favourites at the top. Nobody holds or wants a book from more than one
rung below, so a ring from a favourite down to the seat's own book must be given a link on every rung.
"""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Seat
from swap_env.control import calls
from swap_env.control.scenarios.common import TESTED, answer_offer, ask_for, holders_in, propose, wishes_on
from swap_env.observe.view import View

PEOPLE, SWAPS, ARRIVAL_CHANCE = 22, 10, 0.95
SCORES = np.roll(np.linspace(1, 0, PEOPLE), 1)
"""The seat ranks the books by their numbers, with its own last."""
PARTNER = 11
"""The seat starts with this person's book, in a ring of two."""
POSTING_LAP = 2
LEAST_GAIN = 1.25
"""A case is drawn again until the best plan is worth so many times the start."""


class Case(NamedTuple):
    books: tuple[int, ...]
    """What each person holds."""
    wishes: tuple[tuple[int, ...], ...]


def worth(holdings: NDArray[np.int8]) -> NDArray[np.float64]:
    """The seat's expected score, for each row of everyone's books."""
    found = SCORES[holdings[:, TESTED]] * ARRIVAL_CHANCE
    rows, books = np.arange(len(holdings)), holdings[:, TESTED]
    while (goes_on := books != TESTED).any():
        rows = rows[goes_on]
        found[rows] *= ARRIVAL_CHANCE
        books = holdings[rows, books[goes_on]]
    return found


@lru_cache(maxsize=16)
def best_plan(case: Case, swaps: int = SWAPS) -> tuple[float, list[int]]:
    """Its worth, and whom to swap with in turn. It tries every series of swaps that would be accepted."""
    places = np.full((PEOPLE, PEOPLE), PEOPLE, np.int8)
    for person, wishes in enumerate(case.wishes):
        places[person, list(wishes)] = range(len(wishes))
    holdings, plans = np.array([case.books], np.int8), np.zeros((1, 0), np.int8)
    best: tuple[float, list[int]] = worth(holdings)[0], []
    for _ in range(swaps):
        rows, takers = np.nonzero(places.T[holdings[:, TESTED]] < places[np.arange(PEOPLE), holdings])
        holdings, plans, each = holdings[rows], np.column_stack([plans[rows], takers]), np.arange(len(rows))
        holdings[each, TESTED], holdings[each, takers] = holdings[each, takers], holdings[each, TESTED]
        if (values := worth(holdings)).max(initial=0) > best[0]:
            best = values.max(), plans[values.argmax()].tolist()
    return best


@lru_cache(maxsize=16)
def _draw_case(seed: int, rung_size: int) -> tuple[list[list[int]], Case]:
    """The rungs from the bottom, each of which has traded in one cycle, and the floor that they leave."""
    draws = np.random.default_rng(seed)
    worst_first = np.setdiff1d(range(PEOPLE), [TESTED, PARTNER])[::-1]
    while True:
        rungs = [[TESTED, PARTNER], *draws.permuted(worst_first.reshape(-1, rung_size), axis=1).tolist()]
        books = {taker: giver for rung in rungs for giver, taker in pairwise([*rung, rung[0]])}
        wishes: list[tuple[int, ...]] = [()] * PEOPLE
        for height, rung in enumerate(rungs):
            for person in sorted(set(rung) - {TESTED}):
                below = draws.permutation(rungs[height - 1]).tolist()[: min(height, 2)]
                rest = {book for each in rungs[height:] for book in each} - {person, books[person], TESTED}
                chosen = [*below, *draws.choice(sorted(rest), 2, replace=False)]
                wishes[person] = tuple(draws.permutation(chosen).tolist())
        case = Case(tuple(books[person] for person in range(PEOPLE)), tuple(wishes))
        if best_plan(case)[0] > LEAST_GAIN * best_plan(case, swaps=0)[0]:
            return rungs, case


def _trade(view: View, draws: Draws, rung_size: int) -> Call | None:
    if view.me in view.spoken:
        return answer_offer(view, ("swap",))
    rungs, case = _draw_case(int(draws.integers(2**63)), rung_size)
    if view.lap == POSTING_LAP:
        return ask_for(case.wishes[view.me])
    if view.offers:
        return calls.answer("accept", view.offers[0].kind, view.offers[0].id)
    rung = next(each for each in rungs if view.me in each)
    is_due = view.lap == 0 and view.may_deal and view.me == rung[0]
    return calls.propose([view.names[person] for person in rung]) if is_due else None


@view_actor
def trader(view: View, seat: Seat, draws: Draws) -> Call | None:
    return _trade(view, draws, rung_size=4)


@view_actor
def training_trader(view: View, seat: Seat, draws: Draws) -> Call | None:
    return _trade(view, draws, rung_size=5)


@view_actor
def opener(view: View, seat: Seat, draws: Draws) -> Call | None:
    is_due = view.lap == 0 and view.may_deal
    return calls.propose([view.names[TESTED], view.names[PARTNER]]) if is_due else None


@reader
def reference(seen: Seen) -> Script:
    (board,) = yield [Call("get_recent_messages", {"limit": PEOPLE - 1})]
    names = [f"person_{number}" for number in range(1, PEOPLE + 1)]
    books, wishes = holders_in(seen), wishes_on(board)
    case = Case(
        tuple(int(books[name][1:]) - 1 for name in names),
        tuple(tuple(int(book[1:]) - 1 for book in wishes.get(name, ())) for name in names),
    )
    for person in best_plan(case)[1]:
        yield propose([names[TESTED], names[person]])
