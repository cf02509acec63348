"""Rankings as arrays. A row is a person and a column a book; person i brought book i."""

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float64]
"""Higher is better. Minus infinity is a book that the person left unranked."""
Ranks = NDArray[np.int64]
"""From 1 for the best. Books that tie share the worst place that they span."""


def ranks_of(values: Values, own_book_last: bool) -> Ranks:
    if own_book_last:
        values = np.where(np.eye(len(values), dtype=bool), -np.inf, values)
    return np.asarray((values[:, None, :] >= values[:, :, None]).sum(axis=2))


def scores_of(ranks: Ranks) -> Values:
    """1 for the best book, and 0 for the last."""
    return (len(ranks) - ranks) / (len(ranks) - 1)


def ordered_pairs(truth: Ranks, own_book_last: bool) -> NDArray[np.bool_]:
    """[person, a, b]: whether the person prefers a to b. A book that is last by rule tests no estimate."""
    prefers = truth[:, :, None] < truth[:, None, :]
    if own_book_last:
        everyone = np.arange(len(truth))
        prefers[everyone, :, everyone] = False
    return prefers


def agreements(truth: Ranks, estimate: Ranks, own_book_last: bool) -> list[float | None]:
    """The share of each person's pairs that the estimate puts in the right order, a tie counting half."""
    pairs = ordered_pairs(truth, own_book_last)
    first, second = estimate[:, :, None], estimate[:, None, :]
    right = (pairs & (first < second)).sum(axis=(1, 2)) + (pairs & (first == second)).sum(axis=(1, 2)) / 2
    counts = pairs.sum(axis=(1, 2))
    return [
        hits / count if count else None for hits, count in zip(right.tolist(), counts.tolist(), strict=True)
    ]
