"""The people of one episode, generated or given."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from market_core import stream
from swap_env.config import SwapConfig
from swap_env.rules.pool.books import GENRES, THEMES, Book, generate_books
from swap_env.rules.pool.rankings import Ballot, Order, values_of
from swap_env.rules.pool.ranks import Values, ranks_of, scores_of

SUBJECTS = (*GENRES, *THEMES)
OUTSIDE_READERS = 200


@dataclass(frozen=True)
class Pool:
    books: tuple[Book, ...]
    values: Values
    """[person, book]: what each truly thinks."""
    tastes: Values | None = None
    """[person, subject]: how much a generated person likes each of `SUBJECTS`."""
    draw_outsiders: Callable[[], Values] | None = None

    @cached_property
    def outsiders(self) -> Values | None:
        """[reader, book]: ratings by readers who are not in the pool. Few estimators need them."""
        return self.draw_outsiders() if self.draw_outsiders else None

    @cached_property
    def ratings(self) -> Values:
        """Everyone's opinions on one scale, from 0 to 1."""
        return scores_of(ranks_of(self.values, own_book_last=False))

    def crowds(self) -> Iterator[Values]:
        """For each person, the ratings that a recommender learns from. Their own are never among them."""
        for person in range(len(self.books)):
            yield np.delete(self.ratings, person, axis=0) if self.outsiders is None else self.outsiders

    @cached_property
    def is_mainstream(self) -> list[bool]:
        """Whether each person is in the half whose opinions are nearest to the pool's mean."""
        distances = np.square(self.ratings - self.ratings.mean(axis=0)).sum(axis=1)
        return list((distances <= np.median(distances)).tolist())


def hidden_stream(config: SwapConfig, seed: int, purpose: str) -> np.random.Generator:
    return stream(seed, purpose, config.secret_seed)


def pool_of(config: SwapConfig, seed: int) -> Pool:
    given = config.interviews.rankings if config.interviews else config.rankings
    if given is None:
        return _generated(config, seed)
    size, ballots = config.people, config.ballots
    orders = _drawn(ballots, size, hidden_stream(config, seed, "voters")) if ballots else given.orders
    values = np.array([values_of(order, len(given.orders)) for order in orders])
    return Pool(given.titled_books()[:size], values[:size, :size])


def _drawn(ballots: Sequence[Ballot], size: int, generator: np.random.Generator) -> list[Order]:
    """Every voter is as likely, and none is drawn twice."""
    ends = np.cumsum([count for count, _ in ballots])
    voters = generator.choice(ends[-1], size, replace=False)
    return [ballots[place][1] for place in np.searchsorted(ends, voters, side="right")]


def _generated(config: SwapConfig, seed: int) -> Pool:
    """Genres, themes and tastes are directions in one space, and a book lies where its subjects point."""
    size, generator = config.people, hidden_stream(config, seed, "people")
    books = generate_books(size, stream(seed, "books"))
    subjects = generator.standard_normal((len(SUBJECTS), config.taste_dimensions))
    about = np.zeros((size, len(SUBJECTS)))
    for row, book in enumerate(books):
        for name in (book.genre, *book.themes):
            about[row, SUBJECTS.index(name)] = 1
    places = _unit(about @ subjects)

    def random_tastes(count: int) -> Values:
        return _unit(generator.standard_normal((count, config.taste_dimensions)))

    def opinions(tastes: Values, popularity: Values) -> Values:
        fit = tastes @ places.T * np.sqrt(config.taste_dimensions)
        personal = _blend(generator.standard_normal(fit.shape), fit, config.quirk_share)
        return _blend(popularity, personal, config.popularity_share)

    popularity = generator.standard_normal(size)
    tastes = _unit(_blend(places, random_tastes(size), config.own_book_share))
    values = opinions(tastes, popularity)

    def outsiders() -> Values:
        fame = _blend(popularity, generator.standard_normal(size), config.fame_share)
        return opinions(random_tastes(OUTSIDE_READERS), fame)

    return Pool(books, values, tastes @ subjects.T, outsiders)


def _blend(part: Values, rest: Values, share: float) -> Values:
    """Mix two sources of equal variance, so that `part` explains this share of the result's."""
    return np.asarray(math.sqrt(share) * part + math.sqrt(1 - share) * rest)


def _unit(rows: Values) -> Values:
    return np.asarray(rows / np.linalg.norm(rows, axis=1, keepdims=True))
