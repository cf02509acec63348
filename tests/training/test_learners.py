"""What `marketzoo train` learns, mostly in a market whose best policy is known."""

import shutil

import numpy as np
import pytest

from market_agents.policy_file import read_network
from market_core import UserError
from marketzoo import run_episode
from marketzoo.evaluation import evaluate
from tests.training.commands import EAGER, EVOLVING, progress_in, shoot, train

TARGETS = np.array([[-0.1, 0.5], [0.3, 0.5], [0.7, 0.5]])


def test_it_learns_to_follow_the_target(out):
    (found,) = train("archery", "--out", out, "--constant", *EAGER)["evaluations"]
    assert read_network(out)(TARGETS)[:, 0] == pytest.approx(TARGETS[:, 0], abs=0.1)
    assert list(found["means"]) == ["policy", "heuristic", "random", "passive", "best constant plan"]
    assert found["means"]["best constant plan"]["points"] == pytest.approx(-8 / 12, abs=0.1)
    assert all(lead["points"]["low"] > 0 for lead in found["leads"].values())


def test_in_coffee_it_beats_the_untrained_policy(out):
    tuning = [
        "num_envs=128",
        "n_steps=30",
        "batch_size=960",
        "log_std_init=-1.5",
    ]  # little time to shed noise
    options = [word for setting in tuning for word in ("--ppo", setting)]
    arguments = ("coffee", "--set", "days=30", "--seed", 0, "--threads", 1, *options)
    untrained = out.with_name("untrained.zip")
    train(*arguments, "--steps", 1, "--ppo", "learning_rate=1e-12", "--eval-seeds", 0, "--out", untrained)
    found = train(*arguments, "--steps", 100_000, "--against", f"rl:{untrained}", "--out", out)
    assert found["evaluations"][0]["leads"][f"rl:{untrained}"]["net_income"]["low"] > 0


def test_a_cost_penalty_moves_the_aim_by_half_of_it(out):
    shoot(out, "--cost-penalty", 1, *EAGER)
    assert read_network(out)(TARGETS)[:, 0] == pytest.approx(TARGETS[:, 0] - 0.5, abs=0.12)
    curve = progress_in(out)["curve"]
    assert curve[-1]["cost"] < curve[0]["cost"] - 1


def test_masked_ppo_learns_the_nearest_mark_and_its_file_plays_in_a_run(out):
    (found,) = train("archery", "--actions", "discrete", "--out", out, *EAGER, "--steps", 8192)["evaluations"]
    assert list(found["means"]) == ["policy", "heuristic", "random_actions", "passive"]
    assert found["means"]["policy"]["points"] > -8 / 24  # half of what the best constant loses
    record = run_episode("archery", out.with_name("run"), seats={"left": f"rl:{out}"}, seed=3)
    assert record.outcome.scores == evaluate("archery", f"rl:{out}", [3]).scores[0]


def test_evolution_strategies_find_the_linear_answer_and_resume(out):
    linear = (*EVOLVING, "--es", "net_arch=[]")
    assert shoot(out, *linear, "--steps", 128)["steps"] == 128
    assert shoot(out, "--algo", "es", "--steps", 6400)["steps"] == 6400
    assert read_network(out)(TARGETS)[:, 0] == pytest.approx(TARGETS[:, 0], abs=0.05)


def test_evolution_starts_from_a_rule_and_keeps_the_entries_that_it_does_not_learn(out):
    frozen = (*EVOLVING, "--steps", 128, "--es", "chosen=[]", "--es")
    with pytest.raises(UserError, match="targte"):
        shoot(out, *frozen, 'first_plan={"aim": {"targte": 1}}')
    shoot(out, *frozen, 'first_plan={"aim": {"bias": 0.1, "target": -0.5}}')
    assert read_network(out)(TARGETS)[:, 0] == pytest.approx([0.15, -0.05, -0.25])


@pytest.mark.parametrize(
    "learner", [(*EAGER, "--steps", 12288, "--ppo", "num_envs=24"), (*EVOLVING, "--steps", 15_000)]
)
def test_each_role_learns_a_policy_of_its_own(out, learner):
    """The coach sees what the archers see, and is scored on the target's mirror image."""
    shoot(out, "--seat", "*", "--set", "mirror=true", *learner)
    network = read_network(out)
    assert network.of_seat("left", "archer")(TARGETS)[:, 0] == pytest.approx(TARGETS[:, 0], abs=0.15)
    assert network.of_seat("coach", "coach")(TARGETS)[:, 0] == pytest.approx(-TARGETS[:, 0], abs=0.15)
    assert list(progress_in(out)["curve"][-1]["by_role"]) == ["archer", "coach"]


@pytest.mark.parametrize("learner", [("--ppo", "num_envs=8"), EVOLVING])
def test_independent_seats_have_a_network_each(out, learner):
    shoot(out, "--seat", "left", "--seat", "right", "--independent", "--steps", 512, *learner)
    left, right = (read_network(out).of_seat(seat, "archer")(TARGETS) for seat in ("left", "right"))
    assert not np.allclose(left, right)
    assert list(progress_in(out)["curve"][-1]["by_role"]) == ["left", "right"]
    with pytest.raises(UserError, match="--independent"):
        shoot(out, "--seat", "left", "--seat", "right", "--steps", 1024, *learner)


CLONING = (*EVOLVING, "--actions", "discrete", "--es", "cloning_steps=8192", "--es", "net_arch=[32]")


def test_it_copies_the_teacher_and_then_only_its_biases_learn_from_rewards(out):
    shoot(out, *CLONING, "--steps", 8192)
    clone, copied = read_network(out), shutil.copy(out, out.with_name("clone.zip"))
    assert clone([[0, 0.5], [0.2, 0.5], [0.4, 0.5]]).tolist() == [5, 4, 3]
    shoot(out, *CLONING, "--steps", 12288)
    evolved = read_network(out)
    for before, after in zip(
        *(each.description.layers(each.weights) for each in (clone, evolved)), strict=True
    ):
        assert np.array_equal(before[0], after[0])
    first, last = (
        evaluate("archery", f"rl:{file}", range(20)).figures["points"].mean() for file in (copied, out)
    )
    assert last > first


def test_the_seed_decides_the_weights(tmp_path):
    files = [tmp_path / name for name in "abc"]
    for file, seed in zip(files, [1, 1, 2], strict=True):
        shoot(file, "--seed", seed)
    first, again, other = (read_network(file).weights for file in files)
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)
