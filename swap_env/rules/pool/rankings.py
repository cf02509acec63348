"""Given rankings: typed in, read from a PrefLib file, or kept from interviews."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Self

import numpy as np
from pydantic import Field, model_validator

from market_core.config import Settings
from swap_env.rules.pool.books import Book
from swap_env.rules.pool.ranks import Values

MOST_PEOPLE = 300

Order = tuple[int | tuple[int, ...], ...]
"""Book numbers from 1, best first. A list within it is a tie, and books left out tie for last."""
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


def values_of(order: Order, books: int) -> Values:
    values = np.full(books, -np.inf)
    for place, tie in enumerate(ties_of(order)):
        values[[number - 1 for number in tie]] = -place
    return values


def order_by(values: Values) -> Order:
    """The way back from `values_of`."""
    levels = np.unique(values[np.isfinite(values)])[::-1]
    return order_of((np.flatnonzero(values == level) + 1).tolist() for level in levels)
