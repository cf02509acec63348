"""The benchmark runs and counts honestly. Its speeds are not tested."""

import json
import subprocess
import sys

import pytest

import coffee_env
from coffee_env.control.baselines import HeuristicPolicy
from marketzoo.bench.timing import Finding
from marketzoo.bench.workloads import VectorSteps
from marketzoo.evaluation import evaluate


def test_the_vector_loop_plays_whole_episodes_of_real_days():
    days = VectorSteps(coffee_env.SPEC, 4, HeuristicPolicy(coffee_env.CoffeeConfig(), "roaster_A"), 1, {})
    assert days() == 4 * 90
    profit = evaluate("coffee", "heuristic", range(4)).figures["net_income"].mean()
    assert f"mean return {profit:,.2f}" in days.note()


def test_a_target_applies_to_the_ratio_where_there_is_a_baseline():
    assert Finding("", 400, "", baseline=100, at_least=5).met is False
    assert Finding("", 400, "", baseline=100, at_most=5).met is True
    assert Finding("", 400, "", at_most=300).met is False


@pytest.mark.parametrize(
    ("market", "settings"),
    [
        ("coffee", ["days=2"]),
        ("vending", ["days=2", "machines=2"]),
        ("bazaar", ["days=1", "traders=4"]),
        ("swap", ["people=4"]),
    ],
)
def test_each_market_is_timed_beside_a_baseline(market, settings):
    options = [word for setting in settings for word in ("--set", setting)]
    command = [sys.executable, "-m", "marketzoo", "bench", market, "--seconds", "0", "--json", *options]
    first = json.loads(subprocess.check_output(command))[0]
    assert "CartPole" in first["baseline_unit"]
    assert first["ratio"] == pytest.approx(first["value"] / first["baseline"])
