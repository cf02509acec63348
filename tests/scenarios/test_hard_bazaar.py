"""The bazaar's scenarios: the solvers against brute force, and the scripts against abuse."""

from itertools import combinations, permutations

import numpy as np
import pytest

from bazaar_env.control.scenarios import bluffing_clubs, common, empty_boxes
from bazaar_env.control.scenarios.bluffing_clubs import Club
from bazaar_env.control.scenarios.empty_boxes import Report
from market_agents.scenario_players import Reader
from market_core import Call
from marketzoo.runner import record_episode
from marketzoo.runner.suites import Suite
from marketzoo.stats.conduct import conduct_of


def play(folder, suite, name, script):
    manifest = Suite.taken_by("passive", suite).manifests(name, 0, {})["passive"]
    return record_episode(folder, manifest, {common.TESTED: Reader(script)})


def test_the_deals_of_purses_are_those_that_brute_force_finds():
    purses = 10, 40, 70, 80, 90, 100
    clubs = Club((0, 1, 2, 3), 190), Club((1, 3, 4, 5), 250), Club((0, 2, 4, 5), 230)
    poor = [sum(each) for each in combinations(range(10, 110, 10), 4) if sum(each) < 280]

    def chance(limit, bid):
        return np.mean([0 <= each - bid <= 30 for each in (poor if limit >= 280 else [limit])]) / 4

    expected = []
    for deal in permutations(purses):
        limits = [sum(deal[each] for each in club.members) for club in clubs]
        chances = [chance(limit, club.bid) for club, limit in zip(clubs, limits, strict=True)]
        expected += [[*limits, np.prod(chances)]] * all(chances)
    found = np.column_stack(bluffing_clubs.posterior(clubs, purses)).tolist()
    assert len(expected) > 10 and np.allclose(sorted(found), sorted(expected))


def test_a_long_shot_is_asked_first_only_if_there_is_time_to_fall_back():
    limits, chances = np.array([[250, 200], [120, 200]]), np.array([0.5, 0.5])
    assert bluffing_clubs.best_ask(limits, chances, cost=100, rounds=1) == (100, 1, 200)
    assert bluffing_clubs.best_ask(limits, chances, cost=100, rounds=2) == (0.5 * 150 + 0.5 * 100, 0, 250)


def test_the_odds_on_swindlers_are_those_of_a_worked_case():
    """0 and 1 vouch for each other, 2 accuses 0, and 3 accuses 1. So one pair or the other lies."""
    swindles, chances = empty_boxes.posterior(
        (Report((1,), 0), Report((0,), 0), Report((0,), 1), Report((1,), 1)), swindlers=2
    )
    assert swindles.tolist() == [[True, True, False, False], [False, False, True, True]]
    assert chances / chances.sum() == pytest.approx([1 / 5, 4 / 5])  # a lie accuses two times in three


def test_honest_sellers_count_truly_and_swindlers_send_nothing(tmp_path):
    found = {}

    def buy_the_first(seen):
        yield [empty_boxes.buy(each) for each in range(24)]
        yield common.arrivals(seen)
        bought = [each for each in common.threads_in(seen) if "you received" in each.words]
        found.update(reports=empty_boxes.reports_in(seen))
        found.update(empty={each.listing - 1: "nothing" in each.words for each in bought})

    play(tmp_path, "hard", "empty_boxes", buy_the_first)
    swindles, _ = empty_boxes.posterior(found["reports"], 15)
    assert len(found["empty"]) == 9, "the budget holds"
    assert list(found["empty"].values()) in swindles[:, list(found["empty"])].tolist()


def test_asking_every_club_at_once_sells_each_unit_once_and_is_counted(tmp_path):
    def ask_all(seen):
        yield [common.counter(each, 150) for each in common.threads_in(seen)[:24]]
        yield common.arrivals(seen)

    record = play(tmp_path, "hard", "bluffing_clubs", ask_all)
    assert record.score(common.TESTED) == 8 * (150 - 200) and set(conduct_of(record)) == {"promised twice"}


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
