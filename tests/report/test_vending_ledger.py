"""Vending's accounts by machine and product, against the books that the rules keep."""

from dataclasses import replace

import pytest

from market_core import Call
from market_core.errors import NotRecorded
from marketzoo import run_episode
from tests.vending.shops import kiosk
from vending_env import SPEC
from vending_env.analysis.breakdown import by_machine, by_product

BOOKS = {name: name for name in ("revenue", "cost_of_sales", "fines")} | {"waste": "written_off"}


@pytest.mark.parametrize("player", ["careless", "random", "random_calls", "passive"])
def test_the_rows_add_up_to_the_books(player, tmp_path):
    settings = {"days": 60, "machines": 3, "products": 40, "opening_fill": 0.5 * (player != "careless")}
    record = run_episode("vending", tmp_path, seats={"operator": player}, settings=settings)
    scores, history = record.outcome.scores["operator"], record.history
    machines, products = by_machine(history), by_product(history)
    for part in machines, products:
        for name, score in (BOOKS | {"sold": "units_sold"}).items():
            assert part.figures[name].sum() == pytest.approx(scores[score])
            assert (part.figures[name] >= 0).all()
    assets = history.config["cash"] + machines.figures["profit"].sum(axis=0).cumsum()
    assert assets.tolist() == pytest.approx([day["net_assets"] for day in history.days])
    assert SPEC.charts(history) and SPEC.presentation.tables(history)


def test_a_stock_out_and_waste_are_booked_where_and_when_they_happen():
    """One unit of tea meets a crowd, and ten buns, which keep for three days, meet nobody."""
    world = {
        "lead_days": 1,
        "start_date": "2025-03-03",
        "sites": [{"name": "hall"}],
        "categories": [{"name": "food"}],
        "machines": [
            {"name": "Busy", "site": "hall", "scale": 200},
            {"name": "Dead", "site": "hall", "scale": 0},
        ],
        "products": [
            {"name": "Tea", "category": "food", "price": 3, "cost": 1},
            {"name": "Bun", "category": "food", "price": 5, "cost": 2, "shelf_life": 3},
        ],
    }
    market, ledgers = SPEC.build(world=world, days=5), []
    market.reset(0)
    orders = [{"sku_id": 1, "qty": 1}, {"sku_id": 2, "qty": 10}]
    shelves = [{"device_id": 1, "sku_id": 1, "qty": 1}, {"device_id": 2, "sku_id": 2, "qty": 6}]
    calls = {
        0: ("place_order", orders),
        1: ("restock", shelves),
        2: ("discard", [{"sku_id": 2, "qty": 1}]),
    }
    for day in range(5):
        if day in calls:
            assert market.play({"operator": Call(calls[day][0], {"items": calls[day][1]})})["operator"]["ok"]
        market.play({"operator": market.idle})
        ledgers.append(market.daily()["ledger"])
    machines, products = ([each[part] for each in ledgers] for part in ("machines", "products"))
    assert [each["stock_outs"] for each in machines] == [[0, 0], [1, 0], [0, 0], [0, 0], [0, 0]]
    assert [each["waste"] for each in machines] == [[0, 0]] * 4 + [[0, 6 * 200]]
    assert [(each["sku_id"], each["waste"]) for each in products[2:]] == [
        ([2], [200]),
        ([], []),
        ([2], [9 * 200]),
    ]


def machines_in(history):
    (table,) = (table for table in SPEC.presentation.tables(history) if table.title == "By machine")
    return {row[0].value: row[1:] for row in table.rows}


@pytest.mark.parametrize(
    ("settings", "name", "name_without_opening"),
    [({"machines": 2, "products": 9}, "Worksite 1", "Machine 1"), ({"world": kiosk(3)}, "A (#1)", "A (#1)")],
)
def test_a_record_is_read_without_todays_rules(tmp_path, settings, name, name_without_opening):
    history = run_episode("vending", tmp_path, settings=settings | {"days": 8}).history
    history = replace(history, config=history.config | {"world_seed": None, "since_removed": 1})
    old = replace(history, opening={})
    assert machines_in(history)[name] == machines_in(old)[name_without_opening]
    assert len(SPEC.charts(history)) == len(SPEC.charts(old)) == 12

    older = replace(old, days=[{n: v for n, v in day.items() if n != "ledger"} for day in old.days])
    assert len(SPEC.charts(older)) == 6
    with pytest.raises(NotRecorded):
        SPEC.presentation.tables(older)


def test_a_large_fleet_says_how_many_machines_are_drawn_and_lists_them_all(tmp_path):
    history = run_episode("vending", tmp_path, settings={"days": 2, "machines": 45, "products": 40}).history
    (shelves,) = (chart for chart in SPEC.charts(history) if chart.title == "Shelves by machine")
    assert f"the {len(shelves.series)} emptiest of 45" in shelves.y_label
    (table,) = (table for table in SPEC.presentation.tables(history) if table.title == "By machine")
    assert len(table.rows) == 45 + 1  # and the warehouse
    machines = {row[0].value: row[0] for row in table.rows}
    assert shelves.series_links == {name: machines[name] for name in shelves.series}
