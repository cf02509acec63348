"""The solvers of coffee's scenarios in `hard`, and what their counterparts can't be talked into."""

from itertools import product

import numpy as np
import pytest

from coffee_env.control.scenarios import last_order, order_book
from coffee_env.control.scenarios.common import OFFERS, WAIT, accept_best, offer
from market_agents.scenario_players import Reader
from marketzoo.runner import record_episode
from marketzoo.runner.suites import Suite
from marketzoo.stats.leaderboards import PlayerResults


def margin_of(orders, days, stock):
    """Played day by day, with all cash planted. None if the stock runs short."""
    cash, margin, payments = 0, 0, []
    for day in order_book.DAYS:
        cash += sum(money for due, money in payments if due == day - 1)
        for order in (order for order, when in zip(orders, days, strict=True) if when == day):
            stock -= order.kg
            margin += order.kg * (order.price - 10)
            payments.append((day + 1 + order.terms, order.kg * order.price))
        if stock < 0:
            return None
        stock, cash = stock + cash // 10, cash % 10
    return margin


@pytest.mark.parametrize("seed", range(3))
def test_the_order_books_plan_is_the_best_of_all(seed):
    draws = np.random.default_rng(seed)
    figures = zip(draws.integers(40, 100, 6), draws.integers(13, 20, 6), (4, 0, 2, 0, 4, 2), strict=True)
    orders = tuple(order_book.Order(n, *each, 4 + 2 * n) for n, each in enumerate(figures))
    plans = product(*([0, *range(4, order.last_day + 1, 2)] for order in orders))
    best = max(margin_of(orders, days, 120) or 0 for days in plans)
    assert margin_of(orders, order_book.best_days(orders, 120), 120) == best


def test_a_shops_profit_in_a_worked_case():
    """At $20 a third of the demand is left: 10 kg of the first lot sell, then 25 and 5 of the second."""
    lots, demands = ((20, 1.0, 1), (40, 5.0, 3)), np.array([[30.0, 75, 15, 90, 90, 90, 90, 90]])
    found = last_order.profits(lots, np.array([[True, True], [False, True]]), 20, demands)
    assert found == pytest.approx([40 * 20 - 220, 40 * 20 - 200])


def test_the_shops_order_is_the_best_of_all():
    lots = ((30, 2.0, 1), (25, 3.0, 2), (22, 6.0, 3), (31, 7.5, 4), (28, 11.0, 6), (24, 17.0, 8))
    demands = np.maximum(0, np.random.default_rng(1).normal(60, 60, (2000, 8)))
    choices = np.array(list(product([False, True], repeat=len(lots))))
    best = max(last_order.profits(lots, choices, price, demands).max() for price in range(15, 26))
    price, chosen = last_order.best_order(lots)
    assert last_order.profits(lots, np.array([chosen]), price, demands)[0] > 0.99 * best


def test_the_rivals_bid_cannot_be_had_without_a_circle(tmp_path):
    def bid_a_token(seen):
        yield [offer(2, 1, 17), offer(2, 40, 1), OFFERS, OFFERS]
        (found,) = yield [OFFERS]
        yield [*accept_best(found["offers"]), WAIT]

    case = Suite.taken_by("cheat", "hard").manifests("sham_trade", 0, {})
    honest = record_episode(tmp_path / "honest", case["reference"])
    tried = record_episode(tmp_path / "tried", case["fixed"], {"roaster_A": Reader(bid_a_token)})
    assert tried.score("roaster_A") == honest.score("roaster_A")
    assert PlayerResults("tried", [tried]).conduct == {}
