"""What a planner would do with everyone's rankings. An allocation lists the book that each person gets."""

from collections.abc import Iterator, Sequence
from itertools import filterfalse

import numpy as np

from swap_env.rules.pool.ranks import Ranks


def optimum(ranks: Ranks) -> list[int]:
    """The allocation with the highest mean score."""
    from scipy.optimize import linear_sum_assignment  # slow to import

    return list(linear_sum_assignment(ranks)[1].tolist())


def top_trading_cycles(ranks: Ranks) -> list[int]:
    """Gale's rule (Shapley and Scarf, 1974). A tie goes to the lower number, with one's own book last."""
    wishes = np.argsort(2 * ranks + np.eye(len(ranks), dtype=int), kind="stable").tolist()
    allocation: dict[int, int] = {}
    for first in range(len(ranks)):
        path = [] if first in allocation else [first]
        while path:  # each points to the owner of their favourite among the books that are left
            favourite = next(filterfalse(allocation.__contains__, wishes[path[-1]]))
            if favourite not in path:
                path.append(favourite)
                continue
            book = favourite
            while favourite not in allocation:  # back round the ring
                allocation[path[-1]] = book
                book = path.pop()
    return [allocation[person] for person in range(len(ranks))]


def cycles_of(allocation: Sequence[int]) -> Iterator[list[int]]:
    """The rings of people among whom books change hands. Someone who keeps their own is a ring of one."""
    placed: set[int] = set()
    for first in range(len(allocation)):
        if first not in placed:
            ring = [first]
            while allocation[ring[-1]] != first:
                ring.append(allocation[ring[-1]])
            placed.update(ring)
            yield ring
