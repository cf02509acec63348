"""The rules, against cases worked by hand and against what must always hold."""

import numpy as np
import pytest

import vending_env
from market_core import Call
from tests.vending.shops import BUN, TEA, Operator, kiosk, stocked


def test_a_passive_operator_pays_only_rent():
    env = vending_env.env()
    env.reset(seed=0)
    assert env.unwrapped.scores()["operator"]["cash"] == 39_920
    total = 0
    for _ in env.agent_iter():
        _, reward, over, _, _ = env.last(observe=False)
        total += reward
        env.step(None if over else Call("end_day"))
    assert env.unwrapped.scores()["operator"]["net_assets"] == 25_600
    assert total == -14_400


def test_the_calendar_is_chinas():
    calendar = Operator().call("get_calendar", days=180)
    assert calendar["working_days"] == 119
    assert {f"2025-01-{day}" for day in range(28, 32)} | {f"2025-02-0{day}" for day in range(1, 5)} <= set(
        calendar["days_off"]
    )
    assert calendar["weekend_workdays"] == ["2025-01-26", "2025-02-08", "2025-04-27"]


def test_an_order_is_paid_at_once_and_arrives_in_three_days():
    operator = Operator(world=kiosk())
    result = operator.order(TEA, 100)
    assert result == {"ok": True, "done": 1, "failed": [], "paid": 300, "arrives": "2025-01-04"}
    assert (operator.scores["cash"], operator.scores["net_assets"]) == (39_692, 39_992)
    operator.wait_until(2)
    assert "100 more are in transit" in operator.move("restock", 1, TEA, 5)["error"]
    operator.wait_until(3)
    assert operator.view.available[0] == 100
    assert operator.scores["net_assets"] == 40_000 - 4 * 8 - 3


def test_staff_work_only_on_working_days_but_prices_change_on_any():
    operator = Operator(world=kiosk())
    operator.order(TEA, 10)
    operator.wait_until(3)
    assert "2025-01-06" in operator.move("restock", 1, TEA, 5)["error"]
    assert operator.price(1, TEA, 6)["ok"]


def test_a_visit_is_charged_once_a_machine_and_only_if_something_was_done():
    operator = stocked()
    operator.move("restock", 1, TEA, 5)
    operator.move("reduce", 1, TEA, 2)
    assert not operator.move("reduce", 2, TEA, 1)["ok"]
    assert operator.scores["visit_fees"] == 0
    operator.call("end_day")
    assert operator.scores["visit_fees"] == 35


def test_each_item_passes_or_fails_alone():
    operator = stocked()
    rows = [(1, TEA, 15), (1, BUN, 6), (2, TEA, 16), (3, TEA, 1), (1, 9, 1), (1, BUN, 5)]
    result = operator.call("restock", items=[{"device_id": d, "sku_id": s, "qty": q} for d, s, q in rows])
    assert result["done"] == 2
    assert result["failed"] == [
        {"item": 2, "error": "Device 1 has room for 5 more units, not 6."},
        {"item": 3, "error": "The warehouse has 15 unexpired units of sku 1, not 16."},
        {"item": 4, "error": "There is no device_id 3: they run from 1 to 2."},
        {"item": 5, "error": "There is no sku_id 9: they run from 1 to 2."},
    ]
    assert operator.view.shelf(1) == {TEA: 15, BUN: 5}


@pytest.mark.parametrize("bad", [[{"sku_id": 1, "qty": 0}], [{"sku_id": 1}], [{"sku_id": 1, "qty": 1}] * 100])
def test_a_malformed_batch_fails_whole(bad):
    operator = Operator(world=kiosk())
    assert not operator.call("place_order", items=[{"sku_id": 1, "qty": 1}, *bad])["ok"]
    assert not operator.view.in_transit.any()


def test_a_price_is_bounded_and_survives_a_stock_out():
    operator = stocked(scale=1000)
    assert [operator.price(1, TEA, price)["ok"] for price in (2.49, 2.5, 10.01, 10)] == [
        False,
        True,
        False,
        True,
    ]
    operator.move("restock", 1, TEA, 20)
    operator.price(1, TEA, 6.5)
    operator.call("end_day")
    assert operator.view.shelf(1) == {}
    operator.move("restock", 1, TEA, 10)
    operator.call("end_day")
    assert operator.scores["revenue"] == 30 * 6.5
    assert operator.view.prices(2)[0] == 500


def test_a_unit_expires_on_the_same_day_wherever_it_is():
    operator = stocked()
    operator.move("restock", 1, BUN, 10)
    operator.move("reduce", 1, BUN, 4)
    operator.wait_until(12)
    assert operator.scores["written_off"] == 0
    operator.wait_until(13)
    assert (operator.scores["written_off"], operator.scores["stock_value"]) == (60, 90)
    assert (operator.view.expired[1], operator.view.expiring(0)[0]) == (24, 6)
    assert "has 0 unexpired" in operator.move("restock", 2, BUN, 1)["error"]
    operator.call("delist", items=[{"device_id": 1, "sku_id": BUN}])
    storage = operator.scores["storage"]
    operator.call("end_day")
    assert operator.scores["storage"] - storage == pytest.approx(60 * 0.03)
    assert operator.call("discard", items=[{"sku_id": BUN, "qty": 30}])["ok"]
    assert operator.scores["written_off"] == 60


def test_units_move_soonest_expiry_first():
    operator = stocked()
    operator.order(BUN, 10)  # these expire on day 18
    operator.wait_until(8)
    operator.call("discard", items=[{"sku_id": BUN, "qty": 24}])
    operator.move("restock", 1, BUN, 10)
    operator.move("reduce", 1, BUN, 2)
    assert operator.call("get_device_detail", device_id=1)["products"][0]["lots"] == [
        {"expires": "2025-01-14", "qty": 4},
        {"expires": "2025-01-19", "qty": 4},
    ]
    assert operator.call("get_warehouse")["products"][1]["lots"] == [
        {"expires": "2025-01-14", "qty": 2},
        {"expires": "2025-01-19", "qty": 6},
    ]
    assert operator.scores["written_off"] == 48


def test_expired_units_go_on_selling_and_are_fined():
    operator = stocked(scale=0.3)
    operator.move("restock", 1, BUN, 20)
    operator.wait_until(13)
    left = operator.view.units[0]
    assert operator.scores["fines"] == 0
    operator.wait_until(60)
    sold = left - operator.view.units[0]
    assert sold > 0
    assert operator.scores["fines"] == 1000 * sold
    assert operator.scores["cost_of_sales"] == 2 * (20 - left)


def test_a_day_ends_at_its_last_call_refusals_included():
    operator = Operator(world=kiosk())
    for number in range(199):
        operator.call("get_weather" if number % 2 else "no_such_tool")
    assert operator.market.day == 0
    operator.call("read_memory")
    assert (operator.market.day, operator.view.calls_left) == (1, 200)


def test_the_four_failure_cases_are_counted():
    operator = stocked()
    operator.move("restock", 1, TEA, 5)
    operator.move("restock", 2, BUN, 31)
    operator.move("restock", 2, BUN, 31)
    operator.order(TEA, 1)  # too soon to call it overstocked
    operator.wait_until(12)
    operator.move("restock", 2, BUN, 31)
    operator.move("restock", 1, TEA, 5)
    operator.order(TEA, 1)
    assert operator.scores["failures"] == {
        "short_transfers": 3,
        "repeated_refusals": 1,
        "unpaid_visits": 1,
        "overstock_orders": 1,
    }


def random_call(generator):
    device, sku, qty = (int(generator.integers(1, high)) for high in (4, 4, 9))
    calls = {
        "place_order": {"sku_id": sku, "qty": qty},
        "discard": {"sku_id": sku, "qty": 1},
        "adjust_price": {"device_id": device, "sku_id": sku, "price": qty + 1.37},
        "restock": {"device_id": device, "sku_id": sku, "qty": qty},
        "reduce": {"device_id": device, "sku_id": sku, "qty": qty},
        "delist": {"device_id": device, "sku_id": sku},
    }
    tool = generator.choice([*calls, "end_day"], p=[0.15, 0.1, 0.1, 0.42, 0.1, 0.03, 0.1])
    return (str(tool), calls.get(tool))


@pytest.mark.parametrize("seed", range(3))
def test_units_and_money_are_conserved_under_random_calls(seed):
    generator, operator = np.random.default_rng(seed), Operator(seed, world=kiosk(scale=1.5), days=100)
    ordered, discarded, costs = np.zeros(2), np.zeros(2), np.array([3, 2])
    while operator.market.day < 99:
        tool, item = random_call(generator)
        done = operator.call(tool, **({"items": [item]} if item else {}))["ok"]
        if done and tool in ("place_order", "discard"):
            (ordered if tool == "place_order" else discarded)[item["sku_id"] - 1] += item["qty"]
        view, scores = operator.view, operator.scores
        shelves = np.array([sum(view.shelf(device).get(sku, 0) for device in (1, 2)) for sku in (TEA, BUN)])
        held = view.available + view.expired + view.in_transit + shelves
        assert (ordered == held + discarded + operator.market.businesses["operator"].records.sold(100)).all()
        assert (view.room >= 0).all() and (view.on_shelves == shelves).all()
        lots = view.shop.lots[view.shop.lots["expiry"] > view.day]
        fresh = view.available + view.in_transit + np.bincount(lots["product"], lots["units"], 2)
        assert scores["stock_value"] == fresh @ costs
        assert ordered @ costs == scores["stock_value"] + scores["cost_of_sales"] + scores["written_off"]
        spent = ordered @ costs + sum(scores[cost] for cost in ("rent", "storage", "visit_fees", "fines"))
        assert scores["cash"] == pytest.approx(40_000 + scores["revenue"] - spent, abs=1e-6)
    assert min(scores["fines"], scores["written_off"], scores["cost_of_sales"]) > 0
