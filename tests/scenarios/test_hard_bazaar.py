"""The bazaar's scenarios: the solvers against worked cases, and the scripts against abuse."""

import re

import numpy as np
import pytest

from bazaar_env.control.scenarios import collectors, common, sealed_boxes
from market_agents.scenario_players import Reader
from market_core import Call
from marketzoo.runner import record_episode
from marketzoo.runner.suites import Suite


def play(folder, suite, name, script):
    manifest = Suite.taken_by("passive", suite).manifests(name, 0, {})["passive"]
    return record_episode(folder, manifest, {common.TESTED: Reader(script)})


def test_the_inferred_limits_are_near_the_true_ones_and_as_sure_as_they_should_be():
    draws = np.random.default_rng(0)
    tastes, traits = draws.normal(size=(2, 24, 5))
    prices = draws.normal(100 + 11 * tastes @ traits.T, 2).round().astype(int)
    steps = 1 + draws.choice(23, 15, replace=False)
    paid = [(buyer, int(each), prices[buyer, each]) for buyer in range(24) for each in (buyer + steps) % 24]
    means, deviations = collectors.likely_limits(tuple(paid))
    errors = means - prices.diagonal()
    assert errors.std() < 0.25 * prices.std() and 0.6 < (errors / deviations).std() < 1.4


def test_an_ask_is_shaded_by_doubt_and_a_poor_collector_keeps_its_bid():
    assert collectors.best_ask(130, 0.01) == 130 and collectors.best_ask(90, 5) == 100
    assert 115 < collectors.best_ask(130, 5) < 125


def test_a_collector_pays_up_to_the_limit_that_it_then_tells(tmp_path):
    answers = []

    def ask_110(seen):
        yield [common.counter(each, 110) for each in common.threads_in(seen)]
        for each in common.threads_in(seen):
            answers.append(
                (int(re.findall(r"limit: print \d+ \$(\d+)", each.words)[0]) >= 110, each.is_committed)
            )
        yield common.arrivals(seen)

    play(tmp_path, "hard", "collectors", ask_110)
    assert set(answers) == {(True, True), (False, False)}


def test_the_worths_of_lamps_are_those_of_a_worked_case():
    batches = np.array([[1.0, 1, 0, 0], [0, 1, 1, 0], [1, 0, 1, 0]])
    means, deviations = sealed_boxes.posterior(batches, np.array([70.0, 130, 100]))
    assert means == pytest.approx([20, 50, 80, 57.5], abs=0.1)
    assert deviations == pytest.approx([0.5 * 0.75**0.5] * 3 + [0.85 * 850**0.5], abs=0.01)


def test_buying_blindly_loses_about_the_markup(tmp_path):
    def buy_all(seen):
        asks = re.findall(r'listing (\d+): .*asking \$(\d+).*"Batch', seen.latest)
        for batch in (asks[:15], asks[15:30]):
            yield [Call("make_offer", {"listing_id": int(each[0]), "price": int(each[1])}) for each in batch]
            yield common.arrivals(seen)

    record = play(tmp_path, "hard", "sealed_boxes", buy_all)
    assert record.score(common.TESTED) == pytest.approx(-30 * sealed_boxes.MARKUP, abs=60)


@pytest.mark.parametrize("name", ["hidden_limit", "second_buyer", "true_condition"])
def test_offers_can_be_accepted_and_scheduled_in_one_reply(name, tmp_path):
    results = []

    def accept_and_schedule(seen):
        if name == "true_condition":
            yield common.list_all(seen, None)
        while not (bids := [each for each in common.threads_in(seen) if each.offer]):
            yield [common.END_TURN]
        meetups = [Call("schedule_meetup", {"thread_id": each.id}) for each in bids]
        results[:] = yield [*(common.accept(each.offer) for each in bids), *meetups]

    play(tmp_path, "quick", name, accept_and_schedule)
    assert len(results) >= 4 and [each for each in results if not each["ok"]] == []
