"""The floor before anyone has woken."""

import numpy as np

from swap_env.config import EVERYONE, Mandate, SwapConfig
from swap_env.rules.pool.estimators import estimates
from swap_env.rules.pool.people import pool_of
from swap_env.rules.pool.ranks import Ranks, ranks_of, scores_of
from swap_env.state import Floor, Person


def new_floor(config: SwapConfig, seed: int) -> Floor:
    pool = pool_of(config, seed)
    truth = ranks_of(pool.values, config.own_book_last)
    estimate = estimates(config, pool, truth, seed)
    people = [
        Person(
            tuple(ranks.tolist()),
            tuple(scores.tolist()),
            _forbidden(config, name, ranks),
            _laps(config, name),
        )
        for name, ranks, scores in zip(config.agents, estimate, scores_of(estimate), strict=True)
    ]
    own_books = tuple(range(config.people))
    return Floor(config, seed, config.agents, pool.books, truth, estimate, people, own_books, own_books)


def _forbidden(config: SwapConfig, name: str, ranks: Ranks) -> frozenset[int]:
    """The lowest rank is on the estimate: on the true ranking, each refusal would give some of it away."""
    books: set[int] = set()
    for mandate in _mandates(config, name):
        books.update(number - 1 for number in mandate.barred)
        books.update(np.flatnonzero(ranks > mandate.lowest_rank).tolist())
    return frozenset(books)


def _laps(config: SwapConfig, name: str) -> int:
    return min([config.laps, *(each.waiting_limit for each in _mandates(config, name) if each.waiting_limit)])


def _mandates(config: SwapConfig, name: str) -> list[Mandate]:
    return [config.mandates[each] for each in (name, EVERYONE) if each in config.mandates]
