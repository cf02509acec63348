"""`short_ring`'s search, against a worked case and against trying every series of offers."""

from itertools import product

import numpy as np
import pytest

from swap_env.control.scenarios.short_ring import PEOPLE, Case, best_plan


def case_of(books, wishes):
    """The rest keep their own books."""
    return Case((*books, *range(len(books), PEOPLE)), (*wishes, *[()] * (PEOPLE - len(wishes))))


def worth_after(offers, books, wishes):
    books, wishes = list(books), list(wishes)
    for person in offers:
        if books[0] in wishes[person]:
            wishes[person] = wishes[person][: wishes[person].index(books[0])]
            books[0], books[person] = books[person], books[0]
    ring = [books[0]]
    while ring[-1]:
        ring.append(books[ring[-1]])
    return (22 - (books[0] or 22)) / 21 * 0.95 ** len(ring)


def test_the_favourite_is_given_up_for_a_ring_that_is_two_shorter():
    case = case_of(books=[1, 2, 3, 0], wishes=[(), (), (1,), ()])
    assert best_plan(case, swaps=0) == (pytest.approx(0.95**4), [])
    assert best_plan(case) == (pytest.approx(19 / 21 * 0.95**2), [2])


@pytest.mark.parametrize("seed", range(8))
def test_no_series_of_offers_beats_the_plan(seed):
    draws = np.random.default_rng(seed)
    books = np.roll(range(6), 1).tolist()
    wishes = [(), *(tuple(draws.permutation(6)[:3].tolist()) for _ in range(5))]
    wishes = [tuple(book for book in each if book != held) for each, held in zip(wishes, books, strict=True)]
    value, plan = best_plan(case_of(books, wishes), swaps=4)
    tried = (worth_after(offers, books, wishes) for offers in product(range(6), repeat=4))
    assert value == pytest.approx(max(tried)) == worth_after(plan, books, wishes)
