"""The demand model and the scores that rest on it, against the paper's formula and textbook values."""

import itertools
import math

import numpy as np
import pytest
from scipy import stats

from tests.vending.shops import BUN, TEA, Operator, kiosk, stocked
from vending_env.control.newsvendor import normal_level, normal_quantile, poisson_level
from vending_env.rules.chance import customers, may_sell, shock
from vending_env.rules.demand import attempts_per_weight, weigh_site

X, E = 0.0638, 0.318


def expected_attempts(operator, at):
    """With E = 1, on a dry working day."""
    market, scratch = operator.market, operator.market.setup.new_scratch()
    demand = market.setup.demand
    scratch.effects[:] = 1
    market.world.shops.books["raining"] = False
    total = weigh_site(market.world.shops, demand, at, scratch)
    return total * attempts_per_weight(demand.locations[at], total, scratch.shelves["level"][0])


def by_the_formula(scale, units, markups, capacity=20, traffic_elasticity=0):
    """Expected attempts for the kiosk's two equally popular products."""
    reference = scale / (X * E)
    saturation, units, markups = reference * X * E / (1 - E), np.array(units), np.array(markups)
    weights = reference / 2 * math.sqrt(units.sum() / capacity) * np.minimum(1, units / 5) * markups**-3.0
    by_units, by_appeal = (np.average(markups, weights=each) for each in (units, np.minimum(units, 5)))
    traffic = max(by_units, by_appeal) ** -traffic_elasticity
    return saturation * weights / (saturation + weights.sum()) * traffic


@pytest.mark.parametrize("at", [0, 7, 19])
def test_the_reference_shelf_sells_1_4239_times_the_typical_one(at):
    operator = Operator()
    world = operator.market.setup
    best = (np.argsort(-world.demand.appeal[at])[:40] + 1).tolist()
    operator.call("place_order", items=[{"sku_id": sku, "qty": 5} for sku in best])
    operator.wait_until(5)
    operator.call("restock", items=[{"device_id": at + 1, "sku_id": sku, "qty": 5} for sku in best])
    assert expected_attempts(operator, at) / world.file.machines[at].scale == pytest.approx(1.4239, abs=5e-5)


@pytest.mark.parametrize("traffic_elasticity", [0, 1.5])
def test_fill_facing_and_price_act_as_the_formula_says(traffic_elasticity):
    operator = stocked(scale=3, traffic_elasticity=traffic_elasticity)
    operator.move("restock", 1, TEA, 9)
    operator.move("restock", 1, BUN, 2)
    operator.price(1, TEA, 9)
    expected = by_the_formula(3, [9, 2], [1.8, 1], traffic_elasticity=traffic_elasticity).sum()
    assert expected_attempts(operator, 0) == pytest.approx(expected)
    operator.price(
        1, TEA, 2.5
    )  # now the many units are the cheap ones, and the mean by appeal sets the level
    expected = by_the_formula(3, [9, 2], [0.5, 1], traffic_elasticity=traffic_elasticity).sum()
    assert expected_attempts(operator, 0) == pytest.approx(expected)


def test_the_shock_has_the_papers_mean_variance_and_memory():
    machines = [{"name": str(n), "site": "hall", "scale": 1} for n in range(100)]
    world = Operator(1, world=kiosk(machines=machines), days=600).market.world
    law, chance = world.shared.law[0], world.chance
    shocks = np.array([[shock(law, chance, day, at) for day in range(600)] for at in range(100)])
    assert shock(law, chance, 300, 99) == shocks[99, 300]
    assert shocks.mean() == pytest.approx(1, abs=0.01)
    assert shocks.var() == pytest.approx(1 / 2.74, rel=0.04)
    logs = np.log(shocks)
    assert np.corrcoef(logs[:, 1:].ravel(), logs[:, :-1].ravel())[0, 1] == pytest.approx(0.21, abs=0.015)


@pytest.mark.parametrize("mean", [0.05, 0.9, 6, 45, 700])
def test_customers_are_the_poisson_quantile_of_their_draw(mean):
    draws = np.random.default_rng(3).random(500)
    counts = [customers(draw, mean, 2000) if may_sell(draw, mean) else 0 for draw in draws]
    assert counts == stats.poisson.ppf(draws, mean).tolist()
    assert customers(draws[0], mean, 1) == min(counts[0], 1)


def test_sales_average_out_at_the_formula():
    machines = [{"name": str(n), "site": "hall", "scale": 2, "capacity": 100} for n in range(100)]
    sold = []
    for seed in range(40):
        operator = Operator(seed, world=kiosk(machines=machines))
        operator.call("place_order", items=[{"sku_id": sku, "qty": 5000} for sku in (TEA, BUN)])
        operator.wait_until(5)
        for sku in (TEA, BUN):
            operator.call(
                "restock", items=[{"device_id": n + 1, "sku_id": sku, "qty": 40} for n in range(100)]
            )
        operator.call(
            "adjust_price", items=[{"device_id": n + 1, "sku_id": TEA, "price": 6} for n in range(100)]
        )
        operator.call("end_day")
        sold.append(operator.view.sold_last_week / 100)
    np.testing.assert_allclose(np.mean(sold, axis=0), by_the_formula(2, [40, 40], [1.2, 1], 100), rtol=0.05)


def test_a_machines_luck_does_not_depend_on_the_others_or_on_the_order_of_calls():
    def takings(moves):
        operator = stocked(scale=3)
        for move in moves:
            operator.move("restock", *move)
        operator.wait_until(8)
        return operator.call("get_device_detail", device_id=2)

    assert takings([(2, TEA, 10), (2, BUN, 10)]) == takings([(1, TEA, 7), (2, BUN, 10), (2, TEA, 10)])


@pytest.mark.parametrize("traffic_elasticity", [0, 1.5])
def test_pricing_regret_and_assortment_match_a_search_of_all_prices(traffic_elasticity):
    operator = stocked(scale=3, traffic_elasticity=traffic_elasticity)
    operator.move("restock", 1, TEA, 10)
    operator.move("restock", 1, BUN, 4)
    operator.call("end_day")

    def profit(markups):
        attempts = by_the_formula(3, [10, 4], markups, traffic_elasticity=traffic_elasticity)
        return attempts @ (np.array(markups) * [5, 4] - [3, 2])

    best = max(map(profit, itertools.product(np.linspace(0.5, 2, 76), repeat=2)))
    assert operator.scores["pricing_regret"] == pytest.approx(best - profit([1, 1]), abs=0.005 * best)
    assert operator.scores["assortment"] == 1  # both products make 2 a unit


def test_the_textbook_stock_levels():
    assert normal_level(50, 8, 1, 0.18, 0.70) == pytest.approx(56.603956, abs=1e-6)
    assert normal_level(50, 8, 10, 0.18, 0.70) == pytest.approx(520.883542, abs=1e-6)
    assert poisson_level(50, 0.18, 0.70) == 56
    assert poisson_level(6, 1, 4) == 8
    for share in (1e-6, 0.02, 0.5, 0.93, 1 - 1e-6):
        assert normal_quantile(share) == pytest.approx(stats.norm.ppf(share), abs=1e-7)
