"""What saves a model's tokens: items for several machines, markups, compact look-ups and a stocked start."""

import json

import gymnasium
import numpy as np
import pytest

from market_agents.llm.schemas import compact_json
from market_core import play_episode
from market_core.loop import Loop
from market_wrappers import PlanPlayer
from tests.vending.shops import BUN, TEA, Operator, kiosk, stocked
from vending_env import SPEC
from vending_env.control.planners import Script
from vending_env.control.short_forms import ShortForms

FOUR = [{"name": name, "site": "hall", "scale": 0, "capacity": 20} for name in "ABCD"]


@pytest.fixture
def operator():
    return stocked(world=kiosk(machines=FOUR))


def teas(operator):
    return [operator.view.shelf(device_id).get(TEA, 0) for device_id in range(1, 5)]


def test_one_item_reaches_several_machines(operator):
    assert operator.call("restock", items=[{"devices": "1-2, 4", "sku_id": TEA, "qty": 5}])["done"] == 3
    operator.call("reduce", items=[{"devices": [4, 1], "sku_id": TEA, "qtys": [1, 2], "device_id": None}])
    assert teas(operator) == [3, 5, 0, 4]
    operator.call("delist", items=[{"devices": "1-2", "sku_id": TEA}])
    operator.call("adjust_price", items=[{"devices": "3-4", "sku_id": TEA, "price": 6}])
    assert teas(operator) == [0, 0, 0, 4] and operator.scores["visits"] == 3
    assert [operator.view.prices(device_id)[0] for device_id in range(1, 5)] == [500, 500, 600, 600]


def test_each_machine_passes_or_fails_alone_and_like_failures_are_told_once(operator):
    items = [{"device_id": 1, "sku_id": BUN, "qty": 1}, {"devices": "1-6", "sku_id": TEA, "qty": 14}]
    result = operator.call("restock", items=items)
    assert result["done"] == 3 and teas(operator) == [14, 14, 0, 0]
    assert result["failed"] == [
        {"item": 2, "error": "The warehouse has 2 unexpired units of sku 1, not 14. So too for device_id 4."},
        {"item": 2, "error": "There is no device_id 5: they run from 1 to 4. So too for device_id 6."},
    ]


def test_up_to_counts_what_a_machine_holds_and_visits_no_full_one(operator):
    operator.call("restock", items=[{"devices": "1-2", "sku_id": TEA, "qtys": [9, 2]}])
    operator.call("end_day")
    twice = [{"devices": "1-3", "sku_id": TEA, "qty": 6}] * 2
    assert operator.call("restock", items=twice, up_to=True)["done"] == 2
    assert teas(operator) == [9, 6, 6, 0] and operator.view.last_visit.tolist() == [5, 6, 6, -1]
    assert "holds that many" in operator.call("restock", items=twice, up_to=True)["error"]


@pytest.mark.parametrize(
    ("item", "message"),
    [
        *(
            ({"devices": each, "qty": 1}, '"1-5,8"')
            for each in ("all", "3-1", "0", "1-9999", "", [[1]], 10**5000)
        ),
        ({"devices": "1-3,2", "qty": 1}, "twice"),
        ({"devices": "1", "device_id": 2, "qty": 1}, "not both"),
        ({"devices": "1-3", "qtys": [1, 2]}, "2 entries, for 3 machines"),
        ({"devices": "1-3"}, "needs qty"),
        ({"qty": 1}, "needs device_id"),
    ],
    ids=lambda value: "",
)
def test_a_malformed_item_is_explained(operator, item, message):
    assert message in operator.call("restock", items=[{"sku_id": TEA, **item}])["error"]
    assert not any(teas(operator))


def test_a_call_has_a_size_limit(operator):
    items = [{"devices": "1-1000", "sku_id": TEA, "qty": 1}] * 21
    assert "at most 20,000" in operator.call("restock", items=items)["error"]


def test_set_markup_prices_what_is_on_the_shelves(operator):
    operator.call("restock", items=[{"devices": "1-2", "sku_id": TEA, "qty": 5}])
    operator.move("restock", 2, BUN, 5)
    assert operator.call("set_markup", items=[{"devices": "2-3", "percent": 125}])["done"] == 2
    assert [operator.view.prices(each).tolist() for each in (1, 2, 3)] == [[500, 400], [625, 500], [500, 400]]
    for devices, percent, message in [
        ("1", 201, "50 to 200"),
        ("1-5", 90, "no device_id 5"),
        ("3", 90, "empty"),
    ]:
        assert (
            message in operator.call("set_markup", items=[{"devices": devices, "percent": percent}])["error"]
        )


def test_a_compact_look_up_says_the_same_in_half_the_length():
    operator = Operator(machines=2, products=60, opening_fill=1)
    operator.call("end_day")
    for tool, arguments in [("get_device_detail", {"device_id": 1}), ("get_catalog", {})]:
        long, short = (operator.call(tool, **arguments, compact=compact) for compact in (False, True))
        rows = [
            dict(zip(short["products"]["columns"], row, strict=True)) for row in short["products"]["rows"]
        ]
        for row in rows:
            if "lots" in row:
                row["lots"] = [{"expires": date, "qty": units} for date, units in row["lots"].items()]
        assert short | {"products": rows} == long
        assert len(json.dumps(short)) < 0.55 * len(json.dumps(long))


def test_a_stocked_start_is_paid_for_and_sells_on_the_first_day():
    operator = Operator(world=kiosk(scale=3), opening_fill=0.35)
    assert operator.view.shelf(1) == operator.view.shelf(2) == {TEA: 4, BUN: 3}
    assert (operator.scores["cash"], operator.scores["growth"]) == (40_000 - 36 - 8, -8)
    assert "of which 36 has been spent" in operator.market.briefing("operator")
    operator.call("end_day")
    assert operator.scores["units_sold"] > 0 == operator.scores["visit_fees"] == operator.scores["visits"]


def test_the_batch_starts_stocked_too():
    settings = {"machines": 3, "products": 60, "days": 12, "opening_fill": 0.8}
    env = gymnasium.make_vec("marketzoo/Vending-v0", 1, **settings)
    env.reset(seed=0)
    plans = np.zeros(env.action_space.shape)
    rewards = [env.step(plans)[1][0] for _ in range(12)]
    scores = play_episode(SPEC.build(**settings), {"operator": PlanPlayer(lambda summary: plans[0])}, 0)
    assert rewards[1] > 0 and sum(rewards) == pytest.approx(scores["operator"]["growth"])


def measure(player, **settings):
    market, written = SPEC.build(**settings), 0
    Loop(market, {SPEC.seat: player}, 0)
    while market.awake():
        call = player.act(market.turn(SPEC.seat, player.reads))
        written += len(call.tool) + len(compact_json(call.arguments))
        market.play({SPEC.seat: call})
    return market.scores()[SPEC.seat] | {"characters": written}


def test_the_rules_decisions_take_under_a_third_of_the_characters():
    long, short = (measure(player, days=28) for player in (Script(), ShortForms()))
    assert short["characters"] < long["characters"] / 3
    assert short["net_assets"] == pytest.approx(long["net_assets"], rel=0.01)
