"""`trade_up`'s solver, against worked cases and the hidden tastes."""

from itertools import combinations

import numpy as np
import pytest

from swap_env.control.scenarios.trade_up import draw_case, likely_likings, plan_for, takers


def test_a_book_is_taken_by_the_two_keenest_of_the_next_six():
    likings = np.zeros((9, 9))
    likings[:, 1] = [9, 9, 5, 1, 2, 3, 4, 6, 9]
    assert takers(likings, 1).tolist() == [7, 2]


def test_with_nothing_known_the_highest_book_is_tried_first():
    likings = np.zeros((15, 7, 7))
    for draw, pair in enumerate(combinations(range(1, 7), 2)):
        likings[draw, pair, 0] = 1
    plan = plan_for(likings)
    assert plan(0, frozenset(), 1) == (pytest.approx(6 * 2 / 6), 6)
    assert plan(0, frozenset({6}), 1) == (pytest.approx(4 / 6 * 5 * 2 / 5), 5)


def test_a_lower_book_is_taken_if_it_leads_further():
    likings = np.zeros((1, 13, 13))
    for book, people in {0: [5, 6], 5: [10, 11], 6: [7, 8]}.items():
        likings[0, people, book] = 1
    assert [plan_for(likings)(0, frozenset(), offers) for offers in (1, 2)] == [(6, 6), (11, 5)]


def test_the_lists_give_away_the_hidden_likings():
    likings, lists = draw_case(np.random.default_rng(0), listed=10)
    inferred = likely_likings(lists).mean(axis=0)
    assert np.corrcoef(inferred[1:].ravel(), likings[1:].ravel())[0, 1] > 0.9
