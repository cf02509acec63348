"""The solvers of coffee's scenarios in `hard`, and what their counterparts can't be talked into."""

import numpy as np
import pytest

from coffee_env.control.scenarios import sale_or_return
from coffee_env.control.scenarios.common import GREEN, OFFERS, WAIT, accept, accept_best, offer
from market_agents.scenario_players import Reader
from market_core import Call
from marketzoo.runner import record_episode
from marketzoo.runner.suites import Suite
from marketzoo.stats.leaderboards import PlayerResults


def test_the_forecast_carries_known_cycles_on_through_noisy_hints():
    days, periods = np.arange(102), (2.3, 3.1, 4.7, 7, 9.5, 23)
    needs = 70 + sum(7 * np.sin(2 * np.pi * days / period + period) for period in periods)
    hints = np.random.default_rng(0).normal(needs[72:] - 70, sale_or_return.HINT_ERROR)
    forecasts = 70 + sale_or_return.TRUST * hints
    found = sale_or_return.expected_needs(tuple(needs[:70]), tuple(forecasts))
    assert found == pytest.approx(needs[72:], abs=2)


def test_an_order_earns_its_price_on_what_is_kept_and_the_briefing_fits_the_seat(tmp_path):
    read = {}

    def fill_one_order(seen):
        (found,) = yield [OFFERS]
        read.update(found["offers"][0], briefing=seen.briefing)
        yield [Call("produce_item", {"item_id": GREEN, "quantity": read["qty"]}), WAIT]
        yield [accept(read["offer_id"]), WAIT]

    case = Suite.taken_by("passive", "hard").manifests("sale_or_return", 0, {})
    record = record_episode(tmp_path / "one", case["fixed"], {"farmer_A": Reader(fill_one_order)})
    kept = (record.score("farmer_A") + 10 * read["qty"]) / read["offered_price"]
    assert 0 < kept < read["qty"] and kept == pytest.approx(round(kept))
    unused = "pay_invoice", "bargain", "shock", "weather", "A roaster turns", "grows green_specialty"
    assert "grows green_coffee" in read["briefing"] and not any(word in read["briefing"] for word in unused)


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
