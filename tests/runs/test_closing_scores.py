"""A day's scores are those of its evening, before the next morning's costs and arrivals."""

import pytest

from bazaar_env import market as bazaar
from marketzoo import replay_episode, run_episode
from marketzoo.records.scores import updated
from tests.runs.commands import entries


def test_a_passive_roaster_loses_one_days_fixed_cost_a_day(tmp_path):
    record = run_episode("coffee", tmp_path, others="passive", settings={"days": 3, "spoilage_rate": 0})
    assert record.headlines["roaster_A"] == [-30, -60, -90]
    assert replay_episode(tmp_path).finished


def test_an_idle_fleet_pays_one_days_rent_a_day(tmp_path):
    settings = {"days": 3, "machines": 2, "products": 20, "cash": 1000, "machine_rent": 4}
    record = run_episode("vending", tmp_path, others="passive", settings=settings)
    assert record.headlines["operator"] == [day["net_assets"] for day in record.history.days]
    assert record.headlines["operator"] == [992, 984, 976]


def test_a_parcel_that_arrives_at_dawn_counts_on_its_own_day(tmp_path, monkeypatch):
    def a_dollar_at_each_dawn(world):
        next_tick(world)
        world.traders["books"]["buyer_gain"] += 100 * (world.clock[0]["tick"] in (12, 24))

    next_tick = bazaar.next_tick
    monkeypatch.setattr(bazaar, "next_tick", a_dollar_at_each_dawn)
    record = run_episode("bazaar", tmp_path, others="passive", settings={"days": 3, "traders": 2})
    scores, surplus = {}, []
    for day in entries(tmp_path, "day"):
        scores = updated(scores, day["scores"])
        surplus.append(scores[record.manifest.tested[0]]["buyer_surplus"])
    assert surplus == pytest.approx([0, 1, 2])
