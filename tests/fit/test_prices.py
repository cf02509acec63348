"""A log shows no response to price, so a fitted world takes its prices to be about the best."""

import itertools
import json

import numpy as np
import pytest

from market_agents import make_player
from market_core import play_episode
from tests.fit.logs import OLD_WORLD, SHARES, draw_rows, sales_of
from tests.vending.shops import Operator, kiosk
from vending_env import SPEC, VendingConfig
from vending_env.fit.fitting import fit_world
from vending_env.fit.panel import panel_of
from vending_env.fit.place import Place


@pytest.fixture(scope="module")
def world():
    sales = sales_of(draw_rows())
    return fit_world(panel_of(sales), Place.assumed()).world.model_dump(mode="json")


def growth(world, markup):
    market, players = SPEC.build(world=world, days=90), {"operator": make_player(f"markup:{markup}", SPEC)}
    return sum(play_episode(market, players, seed)["operator"]["growth"] for seed in range(2))


def test_a_markup_does_not_pay_and_nor_does_a_cut(world):
    for each in world, OLD_WORLD:
        assert growth(each, 1) > max(growth(each, markup) for markup in (0.7, 1.4, 2))


def first_day(world, **settings):
    """Of shelves that hold 15 of each product, at the log's prices."""
    operator = Operator(world=world, lead_days=1, start_date="2024-03-04", **settings)
    skus = range(1, len(SHARES) + 1)
    operator.call("place_order", items=[{"sku_id": sku, "qty": 30} for sku in skus])
    operator.wait_until(1)
    operator.call("restock", items=[{"devices": "1-2", "sku_id": sku, "qty": 15} for sku in skus])
    return operator


@pytest.mark.parametrize("cost_share", [0.3, 0.5, 0.7])
def test_no_prices_are_much_better_than_the_logs_whatever_the_costs_are_edited_to(world, cost_share):
    products = [product | {"cost": cost_share * product["price"]} for product in world["products"]]
    operator = first_day(world | {"products": products})
    operator.call("end_day")
    view, demand = operator.view, operator.market.setup.demand
    gross = []
    for at, location in enumerate(demand.locations):
        prices = view.prices(at + 1)
        weights = demand.appeal[at] * (prices / view.reference) ** -3.0
        attempts = weights * location["saturation"] / (location["saturation"] + weights.sum())
        gross.append(attempts @ (prices - view.cost) / 100)
    assert operator.scores["pricing_regret"] < 0.05 * np.mean(gross)


def test_the_response_leaves_sales_at_a_machines_own_prices_alone(world):
    assert world["machines"][1]["prices"] == {"Cola": 2.5}
    sold = []
    for settings in {}, {"traffic_elasticity": 0}, {"traffic_elasticity": 8}:
        operator = first_day(world, **settings)
        operator.wait_until(15)
        sold.append(operator.view.sold(14).tolist())
    assert all(one == other for one, other in itertools.pairwise(sold))


def test_only_a_setting_overrides_a_fitted_worlds_response(world):
    def response(world, **settings):
        return VendingConfig(world=world, **settings).traffic_elasticity

    old = json.loads(OLD_WORLD.read_text())
    assert response(old) is response(world, preset="hard") is None
    assert (response(old, traffic_elasticity=0), response(world | {"traffic_elasticity": 1})) == (0, 1)
    assert (response(kiosk(version=1)), response(kiosk(), preset="hard")) == (0, 1.5)
