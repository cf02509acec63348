"""`trade_up`'s solver, against worked cases and the hidden tastes."""

import numpy as np
import pytest

from swap_env.control.scenarios.trade_up import draw_case, likely_likings, plan_for, taker


def test_a_book_is_taken_by_the_keenest_of_the_next_six():
    likings = np.zeros((9, 9))
    likings[:, 1] = [9, 9, 5, 1, 2, 3, 4, 6, 9]
    assert taker(likings, 1) == 7


def test_with_nothing_known_the_highest_book_is_tried_first():
    likings = np.zeros((6, 7, 7))
    likings[range(6), range(1, 7), 0] = 1
    plan = plan_for(likings)
    assert plan(0, frozenset(), 1) == (pytest.approx(6 / 6), 6)
    assert plan(0, frozenset({6}), 1) == (pytest.approx(5 / 6), 5)


def test_a_lower_book_is_tried_if_it_leads_further():
    likings = np.zeros((2, 13, 13))
    likings[[0, 1], [5, 6], 0] = likings[:, 11, 5] = likings[:, 7, 6] = 1
    plan = plan_for(likings)
    assert [plan(0, frozenset(), offers) for offers in (1, 2)] == [(6 / 2, 6), (11 / 2 + 6 / 2, 5)]


def test_the_lists_give_away_the_hidden_likings():
    likings, lists = draw_case(np.random.default_rng(0), listed=10)
    assert not any(0 <= person - book <= 6 for person, books in enumerate(lists, 1) for book in books)
    inferred = likely_likings(lists).mean(axis=0)
    assert np.corrcoef(inferred[1:].ravel(), likings[1:].ravel())[0, 1] > 0.9
