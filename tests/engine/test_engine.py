"""A user's compiled market gets every env, and each plays it as the ordinary loop does."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from market_agents import make_player
from market_core import UserError, play_episode
from market_core.conformance import CHECKS
from market_core.engine import batch
from market_wrappers import DiscretePlayer, MarketVectorEnv, PlanPlayer
from market_wrappers.population import drawn
from tests.engine import fishery
from tests.engine.fishery import SPEC

VARY = {"days": [2, 9], "boats": [2, 5], "price": [1.0, 3.0]}


def plan_for(summary):
    return np.sin(9 * summary[..., :1] + summary[..., 1:])


def action_for(features, mask):
    return mask[..., 1] * (1 + (10 * features[..., 1]).astype(int) % 3)


@pytest.mark.parametrize("check", CHECKS)
def test_it_conforms(check):
    check(SPEC)


@pytest.mark.parametrize("actions", ["plan", "discrete"])
def test_worlds_of_any_settings_and_players_play_as_each_does_alone(actions):
    others = ["heuristic", "passive", "random" if actions == "plan" else "random_actions"]
    envs = MarketVectorEnv(
        "fishery", 24, others=others, vary=VARY, actions=actions, autoreset_mode="Disabled"
    )
    assert isinstance(envs.worlds.batch, batch.CompiledBatch)
    for first in (0, 100):  # the second time, over what the first left behind
        (seen, info), ended = envs.reset(seed=first), np.zeros(24, bool)
        totals = np.zeros((2, 24))
        while not ended.all():
            chosen = plan_for(seen) if actions == "plan" else action_for(seen, info["action_mask"])
            seen, rewards, ended, _, info = envs.step(chosen)
            totals += rewards, info["cost"]
        for world, seed in enumerate(range(first, first + 24)):
            market = SPEC.build(**drawn(seed, VARY))
            players = {a: make_player(drawn(seed, {a: others})[a], SPEC) for a in market.agents}
            players["boat_1"] = PlanPlayer(plan_for) if actions == "plan" else DiscretePlayer(action_for)
            assert play_episode(market, players, seed) == envs.scores(world)
            assert totals[:, world] == pytest.approx([market.total_rewards()[1], market.total_costs()[1]])
        assert totals.any(axis=1).all()


def test_a_worked_day():
    envs = MarketVectorEnv("fishery", 2, ["boat_1", "boat_2"], "passive", actions="discrete", days=1, price=5)
    envs.reset(seed=3)
    _, rewards, ended, _, info = envs.step([3, 1])
    luck = [fishery.uniform(3, fishery.LUCK, 0, boat) for boat in (1, 2)]
    richness = 1 + fishery.uniform(3, fishery.RICHNESS, 0, 0)
    assert rewards == pytest.approx([richness * luck[0] * 3, richness * luck[1]])
    assert ended.all() and list(info["earned"]) == list(rewards) and list(info["cost"]) == [3, 1]


def test_threads_change_nothing(monkeypatch):
    monkeypatch.setattr(batch, "WORK_FOR_A_THREAD", 1e-12)
    runs = []
    for threads in (1, 2, 5):
        envs = MarketVectorEnv("fishery", 3001, threads=threads, vary=VARY)
        seen, steps = envs.reset(seed=0)[0], []
        for _ in range(12):
            steps.append(envs.step(plan_for(seen)))
            seen = steps[-1][0]
        runs.append(steps)
    np.testing.assert_equal(runs[1:], [runs[0]] * 2)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"decode": lambda *_: None}, "must be a @kernel"), ({"follow": None}, "Give all")],
)
def test_rules_that_can_not_compile_are_named(change, message):
    with pytest.raises(UserError, match=message):
        replace(SPEC.compiled, **change)


def test_a_second_start_compiles_nothing_and_an_edit_compiles_again(tmp_path):
    source = Path(fishery.__file__).read_text()
    program = (
        "import lake; from market_wrappers import MarketVectorEnv;"
        "print(MarketVectorEnv('fishery', 1).reset(seed=0)[0][0, 1])"
    )

    def run():
        done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
        return done.stdout.strip(), "Compiling" in done.stderr

    (tmp_path / "lake.py").write_text(
        "from scale import BASE\n" + source.replace("earned / 10", "earned + BASE")
    )
    (tmp_path / "scale.py").write_text("BASE = 0")
    assert [run(), run()] == [("0.0", True), ("0.0", False)]
    (tmp_path / "scale.py").write_text("BASE = 0.5")
    assert run() == ("0.5", True)
