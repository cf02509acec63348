"""Given rankings: typed in, read from a PrefLib file, or kept from interviews."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from market_core.config import Settings
from swap_env.rules.pool.books import Book

MOST_PEOPLE = 300

Order = tuple[int | tuple[int, ...], ...]
"""Book numbers from 1, best first. A list within it is a tie, and books left out tie for last."""
Places = NDArray[np.float64]
"""By book, lower for better. Infinity is a book that the person left unranked."""
Ballot = tuple[Annotated[int, Field(ge=1, le=10**12)], Order]
"""A number of voters, and the order that they share."""


class Rankings(Settings):
    orders: tuple[Order, ...] = Field(min_length=2, max_length=MOST_PEOPLE)
    """One for each person."""
    books: tuple[Book, ...] = ()
    """One for each person, or none for books that have only numbers."""

    @model_validator(mode="after")
    def _square(self) -> Self:
        if len(self.books) not in (0, len(self.orders)):
            raise ValueError(
                f"{len(self.orders)} people bring {len(self.orders)} books, not {len(self.books)}."
            )
        for number, order in enumerate(self.orders, 1):
            if fault := fault_in(order, range(1, len(self.orders) + 1)):
                raise ValueError(f"the ranking of person_{number} {fault}.")
        return self

    def titled_books(self) -> tuple[Book, ...]:
        return self.books or tuple(Book(title=f"Book {n}") for n in range(1, len(self.orders) + 1))


def ties_of(order: Order) -> list[tuple[int, ...]]:
    return [(entry,) if isinstance(entry, int) else entry for entry in order]


def order_of(ties: Iterable[Sequence[int]]) -> Order:
    return tuple(tie[0] if len(tie) == 1 else tuple(tie) for tie in ties if tie)


def fault_in(order: Order, numbers: range) -> str | None:
    """What is wrong with an order over these books, as the end of a sentence."""
    seen = set()
    for tie in ties_of(order):
        for number in tie:
            if number not in numbers:
                return f"names {number}, and the numbers run from {numbers[0]} to {numbers[-1]}"
            if number in seen:
                return f"names {number} twice"
            seen.add(number)
    return None


def places_of(order: Order, books: int) -> Places:
    """Of the first so many books."""
    places = np.full(books, np.inf)
    for place, tie in enumerate(ties_of(order)):
        places[[number - 1 for number in tie if number <= books]] = place
    return places


def order_by(places: Places) -> Order:
    """The way back from `places_of`."""
    levels = np.unique(places[np.isfinite(places)])
    return order_of((np.flatnonzero(places == level) + 1).tolist() for level in levels)
