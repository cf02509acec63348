"""Ten offers climb a ladder of books, as far as the seat can tell who likes what.

Each person has ranked only a few books, and none that they could be offered, so a liking must be
pooled from the whole board.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from market_agents.scenario_players import Draws, Script, Seen, reader, view_actor
from market_core import Call, Seat
from swap_env.control import calls
from swap_env.control.scenarios.common import propose
from swap_env.observe.view import View

PEOPLE, OFFERS = 50, 10
REACH = 6
"""Of the owners of the next so many books, only the keenest accepts a book."""
NOISE = 0.08
"""In the likings by which a list is ordered."""
CHAINS, COOLING_STEPS, SAMPLING_STEPS = 24, 600, 200

Points = NDArray[np.floating]
Lists = tuple[tuple[int, ...], ...]
"""Of everyone but the seat under test, best first."""
Plan = Callable[[int, frozenset[int], int], tuple[float, int]]


def _on_sphere(points: Points) -> Points:
    lengths: Points = np.linalg.norm(points, axis=-1, keepdims=True)
    return points / lengths


def taker(likings: Points, book: int) -> NDArray[np.intp]:
    """Who would accept it, by likings[..., person, book]."""
    return np.asarray(book + 1 + likings[..., book + 1 : book + 1 + REACH, book].argmax(axis=-1))


def draw_case(draws: Draws, listed: int) -> tuple[Points, Lists]:
    tastes, books = _on_sphere(draws.normal(size=(2, PEOPLE, 3)))
    likings = tastes @ books.T
    judged = draws.normal(likings, NOISE)
    lists = []
    for person in range(1, PEOPLE):
        shown = [book for book in range(PEOPLE) if not person - REACH <= book <= person]
        sample = draws.choice(shown, listed, replace=False)
        lists.append(tuple(sample[np.argsort(-judged[person, sample])].tolist()))
    return likings, tuple(lists)


def _trade(view: View, draws: Draws, listed: int) -> Call | None:
    if view.lap == 0 and view.may_post:
        ranked = draw_case(draws, listed)[1][view.me - 1]
        return Call("post_message", {"text": " > ".join(f"#{book + 1}" for book in ranked)})
    if not (view.may_deal and view.offers):
        return None
    offer = view.offers[0]
    is_taker = view.me == taker(draw_case(draws, listed)[0], offer.book_for(view.me))
    return calls.answer("accept" if is_taker else "reject", offer.kind, offer.id)


@view_actor
def trader(view: View, seat: Seat, draws: Draws) -> Call | None:
    return _trade(view, draws, listed=10)


@view_actor
def training_trader(view: View, seat: Seat, draws: Draws) -> Call | None:
    return _trade(view, draws, listed=14)


def likely_likings(lists: Lists) -> Points:
    """[draw][person][book], given the lists, by annealed Langevin steps.

    The lists are read as Plackett-Luce choices, whose noise is near enough to normal.
    """
    draws, ranked = np.random.default_rng(0), np.array(lists)
    listed = np.s_[:, np.arange(1, PEOPLE)[:, None], ranked]
    points = _on_sphere(draws.normal(size=(2, CHAINS, PEOPLE, 3)))
    slopes, found, fits = np.zeros((CHAINS, PEOPLE, PEOPLE)), [], []
    coldest = NOISE * np.sqrt(6) / np.pi
    for step, scale in enumerate([*np.geomspace(0.4, coldest, COOLING_STEPS), *[coldest] * SAMPLING_STEPS]):
        tastes, books = points
        likings = tastes @ books.swapaxes(1, 2)
        weights = np.exp(likings[listed] / scale)
        remaining = weights[..., ::-1].cumsum(-1)[..., ::-1]
        slopes[listed] = (1 - weights * (1 / remaining).cumsum(-1)) / scale
        pull, size = np.array([slopes @ books, slopes.swapaxes(1, 2) @ tastes]), scale**2 / 6
        points = _on_sphere(draws.normal(points + size * pull, np.sqrt(2 * size)))
        if step >= COOLING_STEPS and step % 10 == 0:
            found.append(likings)
            fits.append(np.log(weights / remaining).sum((1, 2)))
    fit = np.mean(fits, axis=0)
    is_stuck = fit < fit.max() - 10  # in a local optimum
    return np.array(found)[:, ~is_stuck].reshape(-1, PEOPLE, PEOPLE)


def plan_for(likings: Points) -> Plan:
    """The best offers, if each book's taker is that of any one of these draws."""
    people = likings.shape[-1]
    takers = [taker(likings, book) for book in range(people - 1)]

    @cache
    def chance(book: int, refused: frozenset[int]) -> float:
        return float(np.isin(takers[book], list(refused), invert=True).mean()) if refused else 1

    @cache
    def best(book: int, refused: frozenset[int], offers: int) -> tuple[float, int]:
        """The last book's mean, times the chance of these refusals, and whom to ask next."""
        options = [(book * chance(book, refused), 0)]
        for person in set(range(book + 1, people)[:REACH]) - refused if offers else ():
            more = refused | {person}
            taken = (chance(book, refused) - chance(book, more)) * best(person, frozenset(), offers - 1)[0]
            options.append((taken + best(book, more, offers - 1)[0], person))
        return max(options)

    return best


@lru_cache(maxsize=4)
def _plan_from(lists: Lists) -> Plan:
    return plan_for(likely_likings(lists))


def _climb(seen: Seen, choose: Callable[[int, frozenset[int], int], int]) -> Script:
    asked: set[tuple[int, int]] = set()
    for offers in range(OFFERS, 0, -1):
        book = int(re.findall(r"You hold #(\d+)", seen.latest)[0]) - 1
        if book == PEOPLE - 1:
            return
        person = choose(book, frozenset(person for held, person in asked if held == book), offers)
        asked.add((book, person))
        yield propose(["person_1", f"person_{person + 1}"])


@reader
def reference(seen: Seen) -> Script:
    (board,) = yield [Call("get_recent_messages", {"limit": PEOPLE - 1})]
    posts = sorted(list(map(int, re.findall(r"(?:person_|#)(\d+)", line))) for line in board["messages"])
    plan = _plan_from(tuple(tuple(book - 1 for book in books) for _, *books in posts))
    yield from _climb(seen, lambda book, refused, offers: plan(book, refused, offers)[1])


@reader
def highest_first(seen: Seen) -> Script:
    yield from _climb(seen, lambda book, refused, _: min(book + REACH, PEOPLE - 1) - len(refused))
