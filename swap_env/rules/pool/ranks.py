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
    return np.array([len(row) - np.sort(row).searchsorted(row) for row in values])


def scores_of(ranks: Ranks) -> Values:
    """1 for the best book, and 0 for the last."""
    return (len(ranks) - ranks) / (len(ranks) - 1)


def ordered_pairs(truth: Ranks, person: int, own_book_last: bool) -> NDArray[np.bool_]:
    """[a, b]: whether the person prefers a to b. A book that is last by rule tests no estimate."""
    prefers: NDArray[np.bool_] = np.less.outer(truth[person], truth[person])
    if own_book_last:
        prefers[:, person] = False
    return prefers


def agreements(truth: Ranks, estimate: Ranks, own_book_last: bool) -> list[float | None]:
    """The share of each person's pairs that the estimate puts in the right order, a tie counting half."""
    shares: list[float | None] = []
    for person, ranks in enumerate(estimate):
        pairs = ordered_pairs(truth, person, own_book_last)
        right, tied = (np.count_nonzero(pairs & test.outer(ranks, ranks)) for test in (np.less, np.equal))
        shares.append(float((right + tied / 2) / np.count_nonzero(pairs)) if pairs.any() else None)
    return shares
