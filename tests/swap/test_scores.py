"""Textbook allocations, the study's table, the estimators and the record's charts."""

from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.stats import kendalltau

from market_core.charts import figure_of
from marketzoo import find_records, replay_episode, run_episode
from swap_env import SPEC
from swap_env.analysis.diagnostics import fairness, floor_table
from swap_env.rules.pool.rankings import order_by, places_of
from tests.swap.floors import floor_of, played


@pytest.mark.parametrize(
    ("rankings", "expected"),
    [
        ([[3, 2, 4, 1], [3, 5, 6], [3, 1], [2, 5, 6, 4], [1, 3, 2], [2, 4, 5, 6]], [2, 5, 3, 6, 1, 4]),
        ([[4, 2, 1, 3], [4, 1, 2, 3], [2, 1, 3, 4], [4, 1, 3, 2]], [2, 1, 3, 4]),
    ],
)
def test_top_trading_cycles_gives_the_known_answers(rankings, expected):
    market = floor_of(rankings, own_book_last=False)
    ranks = [market.world.truth[person, book - 1] for person, book in enumerate(expected)]
    scores = [(len(ranks) - rank) / (len(ranks) - 1) for rank in ranks]
    assert [each["ttc"] for each in market.scores().values()] == scores


@pytest.mark.parametrize("size", [2, 3, 6, 12, 70])
def test_the_optimum_is_scipys_and_top_trading_cycles_leaves_no_one_worse_off(size):
    draw = np.random.default_rng(size)
    for seed in range(12):
        places = draw.integers(size + seed, size=(size, size)) + draw.integers(1 + seed % 3 * size, size=size)
        market = floor_of(list(map(order_by, places.astype(float))), own_book_last=seed % 2)
        table, scores = floor_table(market.scores().values()), (size - market.world.truth) / (size - 1)
        assert table["optimum"] == pytest.approx(scores[linear_sum_assignment(-scores)].mean())
        assert all(each["ttc"] >= each["true_score"] for each in market.scores().values())
        assert table["ttc"] <= table["optimum"] + 1e-9


def test_a_tie_in_an_estimate_counts_half():
    interviews = {"rankings": {"orders": [[1, 2, 3]] * 3}, "estimates": {"person_1": [[1, 2], 3]}}
    market = played("passive", interviews=interviews, own_book_last=False)
    assert market.scores()["person_1"]["agreement"] == 2.5 / 3


def test_an_order_comes_back_from_its_places():
    assert order_by(places_of((3, (1, 4), 5), books=5)) == (3, (1, 4), 5)


def test_the_loss_split_of_a_floor_worked_by_hand():
    # Everyone's favourite lies one way round the ring, and two agents believe that it is each other's book.
    estimates = {"person_1": [3, 2], "person_2": [3, 1], "person_3": [1, 2]}
    truth = [[2, 3], [3, 1], [1, 2]]
    market = played("passive", interviews={"rankings": {"orders": truth}, "estimates": estimates})
    table = floor_table(market.scores().values())
    assert (table["optimum"], table["ttc"], table["true_score"]) == (1, 1, 0)
    assert table["ttc_from_estimates"] == pytest.approx((0.5 + 0 + 1) / 3)
    assert table["optimum_on_estimates"] == pytest.approx((0.5 + 1 + 1) / 3)
    assert (table["preference_loss"], table["bargaining_loss"]) == (0, 1)
    assert table["agreement"] == pytest.approx(2 / 3)


def test_fairness_is_the_best_score_in_the_worst_tenth():
    assert (fairness(range(57)), fairness(range(30)), fairness([0.4, 0.2])) == (5, 2, 0.2)


def people_at_the_start(pools, seeds, **settings):
    people = []
    for size in pools:
        market = SPEC.build(people=size, **settings)
        for seed in seeds:
            market.reset(seed)
            people += market.scores().values()
    return people


def test_generated_people_give_the_published_table():
    table = floor_table(people_at_the_start((115, 57, 12, 8, 6), range(20)))
    published = {
        "optimum": 0.89,
        "ttc": 0.82,
        "optimum_from_estimates": 0.60,
        "ttc_from_estimates": 0.60,
        "optimum_on_estimates": 0.95,
    }
    assert {name: table[name] for name in published} == pytest.approx(published, abs=0.05)


@pytest.mark.parametrize("agreement", [0.5, 0.61, 0.85, 1])
def test_noisy_estimates_have_the_set_agreement_by_kendalls_tau(agreement):
    market = played("passive", people=20, agreement=agreement, laps=1)
    rows = zip(market.world.truth, market.world.estimate, strict=True)
    taus = [kendalltau(*np.delete(pair, person, axis=1)).statistic for person, pair in enumerate(rows)]
    assert [score["agreement"] for score in market.scores().values()] == pytest.approx(
        (np.array(taus) + 1) / 2
    )
    assert (fmean(taus) + 1) / 2 == pytest.approx(agreement, abs=0.001)
    assert set(market.world.truth.diagonal()) == set(market.world.estimate.diagonal()) == {20}


@pytest.mark.parametrize(
    ("estimator", "expected"), [("random", 0.5), ("popularity", 0.53), ("collaborative", 0.55), ("truth", 1)]
)
def test_estimators_agree_about_as_in_the_study(estimator, expected):
    table = floor_table(people_at_the_start([57], range(20), estimator=estimator))
    assert table["agreement"] == pytest.approx(expected, abs=0.02)


def test_popularity_in_given_rankings_leaves_out_the_person():
    market = floor_of([[1, 2, 3], [3, 2, 1], [3, 2, 1]], estimator="popularity", own_book_last=False)
    assert market.world.estimate.tolist() == [[3, 2, 1], [3, 3, 3], [3, 3, 3]]


def test_collaborative_asks_the_half_who_most_like_the_book_that_was_brought():
    rankings = [[2, 3, 4, 1], [1, 4, 3, 2], [4, 1, 3, 2], [2, 3, 4, 1]]
    market = floor_of(rankings, estimator="collaborative", own_book_last=False)
    assert market.world.estimate[0].tolist() == [2, 4, 3, 2]  # from persons 2 and 3


def test_a_record_replays_and_gives_the_table_and_the_charts(tmp_path):
    record = run_episode("swap", tmp_path, settings={"people": 12})
    assert replay_episode(tmp_path).finished
    found, people = SPEC.diagnostics(record.history), record.outcome.scores.values()
    assert found["true_score"] == pytest.approx(fmean(person["true_score"] for person in people))
    loss = found["optimum"] - found["true_score"]
    charts = SPEC.charts(record.history)
    assert sum(charts[0].series["true score lost"]) == pytest.approx(loss)
    assert len(figure_of(charts).axes) == 4


def test_a_record_of_format_1_gives_the_table_and_the_charts_with_no_market(monkeypatch):
    monkeypatch.setattr(SPEC.market, "__init__", None)
    (record,) = find_records([Path(__file__).parent.parent / "release/0.1.0/swap/finished"])
    found = SPEC.diagnostics(record.history)
    assert (found["true_score"], found["cycles"]) == (pytest.approx(11 / 15), 2)
    assert found["share_of_trades_down"] is None and len(SPEC.charts(record.history)) == 4


def test_an_episode_with_no_finished_lap_has_nothing_to_show(tmp_path):
    history = run_episode("swap", tmp_path, settings={"people": 3}).history
    early = type(history)(history.config, history.players, history.tested, history.calls[:1], [], {})
    assert (SPEC.diagnostics(early), SPEC.charts(early)) == ({}, [])
