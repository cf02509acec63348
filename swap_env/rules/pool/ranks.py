"""Rankings as arrays. A row is a person and a column a book; person i brought book i."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
"""Higher is better. Minus infinity is a book that the person left unranked."""
Ranks = NDArray[np.int64]
"""From 1 for the best. Books that tie share the worst place that they span."""

MOST_PAIRS_AT_ONCE = 20_000


def ranks_of(values: Values, own_book_last: bool) -> Ranks:
    if own_book_last:
        values = np.where(np.eye(len(values), dtype=bool), -np.inf, values)
    worse: Ranks = np.array(list(map(np.ndarray.searchsorted, np.sort(values), values)))
    return len(values) - worse


def scores_of(ranks: Ranks) -> Values:
    """1 for the best book, and 0 for the last."""
    return (len(ranks) - ranks) / (len(ranks) - 1)


def ordered_pairs(truth: Ranks, own_book_last: bool) -> Iterator[tuple[slice, NDArray[np.bool_]]]:
    """A few people at a time, and [person, a, b]: whether each prefers a to b.

    A book that is last by rule tests no estimate.
    """
    size = len(truth)
    at_once = max(1, MOST_PAIRS_AT_ONCE // size**2)
    for first in range(0, size, at_once):
        people = slice(first, first + at_once)
        prefers = leads(truth[people]) < 0
        if own_book_last:
            places = np.arange(len(prefers))
            prefers[places, :, first + places] = False
        yield people, prefers


def leads(rows: NDArray[Any]) -> NDArray[Any]:
    """[person, a, b]: the entry for a, less that for b."""
    return np.asarray(rows[:, :, None] - rows[:, None, :])


def agreements(truth: Ranks, estimate: Ranks, own_book_last: bool) -> list[float | None]:
    """The share of each person's pairs that the estimate puts in the right order, a tie counting half."""
    shares: list[float | None] = []
    for people, pairs in ordered_pairs(truth, own_book_last):
        guessed = leads(estimate[people])
        for counted in zip(pairs, pairs & (guessed < 0), pairs & (guessed == 0), strict=True):
            total, right, tied = map(int, map(np.count_nonzero, counted))
            shares.append((right + tied / 2) / total if total else None)
    return shares
