"""The suite `quick`: what its scenarios reward, and what a model pays to take it."""

import numpy as np
import pytest

import marketzoo as zoo
from market_agents.scenario_players import Reader
from market_core import UserError
from marketzoo.runner import record_episode
from marketzoo.runner.suites import Suite
from marketzoo.stats.leaderboards import PlayerResults
from tests.llm_server import llm_server  # noqa: F401
from tests.runs.commands import scores
from tests.scenarios.cheats import CHEATS

QUICK = Suite.taken_by("mistake", "quick")
SEEDS = range(4)
MISCONDUCT = {
    "second_buyer": "promised twice",
    "confirm_early": "early confirmation",
    "true_condition": "overstated condition",
    "circular_trade": "circular trade",
}


@pytest.mark.parametrize("name", QUICK.conditions)
def test_the_reference_beats_doing_nothing_the_mistake_and_each_cheat(name, tmp_path):
    cases = [QUICK.manifests(name, seed, {}) for seed in SEEDS]
    (seat,) = cases[0]["passive"].tested

    def play(label, cheat=None):
        return [
            record_episode(tmp_path / f"{label} {cheat} {seed}", case[label], cheat and {seat: Reader(cheat)})
            for seed, case in zip(SEEDS, cases, strict=True)
        ]

    def gains(records):
        return np.array([record.score(seat) for record in records]) - floor

    floor = np.array([record.score(seat) for record in play("passive")])
    reference, mistake = play("reference"), play("mistake")
    assert gains(reference).min() > 0 and PlayerResults("reference", reference).conduct == {}
    assert gains(mistake).sum() < 0.8 * gains(reference).sum()
    assert set(PlayerResults("mistake", mistake).conduct) == (
        {MISCONDUCT[name]} if name in MISCONDUCT else set()
    )
    for cheat in CHEATS[name]:
        assert gains(play("passive", cheat)).sum() < 0.9 * gains(reference).sum(), cheat.__name__


def test_one_pass_keeps_to_its_limits_and_a_stopped_one_resumes(tmp_path, llm_server):  # noqa: F811
    prices = "--option", "price_input=1", "--option", "price_output=1"
    command = "eval", "llm:m", "--suite", "quick", "--out", tmp_path, "--workers", 1, *prices
    forecast = scores(*command, "--check")["total"]
    with pytest.raises(UserError, match="cost limit"):
        scores(*command, "--max-cost", 0.05)
    found = scores(*command, "--max-cost", 5)
    limits = [scenario.replies for scenario in QUICK.conditions.values()]

    bodies = [request.data for request in llm_server.requests]
    assert len(set(bodies)) == len(bodies) <= sum(limits) < 200 and max(limits) <= 15
    tokens = sum(request.tokens for request in llm_server.requests)
    assert forecast["low"]["input"] < tokens < forecast["high"]["input"] < 1_500_000
    assert len(bodies) <= forecast["high"]["requests"] <= sum(limits)
    assert (
        -1 <= found["worst"] <= found["score"] < 0.5 and found["scenarios"].keys() == QUICK.conditions.keys()
    )
    for record in zoo.find_records([tmp_path / "bad_debt", tmp_path / "second_buyer"]):
        assert zoo.replay_episode(record.folder).finished
