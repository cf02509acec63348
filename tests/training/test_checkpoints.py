"""Resuming `marketzoo train`, and the files that it will not write over."""

import copy
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imsave

from market_agents.policy_file import Network, read_network
from market_core import UserError
from marketzoo.training import trainer
from marketzoo.training.ppo import PPOLearner
from tests.training import archery
from tests.training.commands import EVOLVING, progress_in, shoot, train, train_output


def test_a_population_and_varied_settings_are_part_of_the_run(out):
    population = ("--others", "right=passive", "--others", "right=random", "--vary", "days=[2,4]")
    shoot(out, *population)
    recipe = read_network(out).description.training["recipe"]
    assert (recipe["others"]["right"], recipe["vary"]) == (["passive", "random"], {"days": [2, 4]})
    with pytest.raises(UserError, match="the values of days"):
        shoot(out, *population[:4], "--vary", "days=[2,5]")


def test_an_interrupted_run_resumes_from_its_checkpoint(out, monkeypatch):
    learn, starts = PPOLearner.learn, []

    def interrupted_once(learner, share_left):
        model, env = learner.model, learner.env
        adam_steps = {int(state["step"]) for state in model.policy.optimizer.state.values()}
        weights = learner.network().weights.tolist()
        starts.append((model.num_timesteps, weights, adam_steps, float(env.ret_rms.var)))
        if len(starts) == 3:
            raise KeyboardInterrupt
        learn(learner, share_left)

    monkeypatch.setattr(trainer, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    monkeypatch.setattr(PPOLearner, "learn", interrupted_once)
    stopped = train_output("archery", "--out", out, "--steps", 512)
    assert stopped.exit_code != 0
    assert "The same command resumes" in stopped.stderr
    assert shoot(out, "--steps", 512)["steps"] == 512
    assert [start[0] for start in starts] == [0, 128, 256, 256, 384]
    assert starts[3] == starts[2]
    assert [point["steps"] for point in progress_in(out)["curve"]] == [0, 128, 256, 384, 512]


def test_a_finished_run_is_only_evaluated_until_more_steps_are_asked_for(out):
    shoot(out)
    finished = out.read_bytes()
    assert train("archery", "--out", out, "--eval-seeds", 3)["evaluations"][0]["seeds"] == 3
    assert out.read_bytes() == finished
    assert shoot(out, "--steps", 300)["steps"] == 384


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("--seed", 1), "the seed is 0 there and 1 here"),
        (("--set", "days=9"), "days is 8 there and 9 here"),
        (("--ppo", "gamma=0.5"), "gamma is 0.0 there and 0.5 here"),
        (("--others", "coach=passive"), "coach is 'heuristic' there and 'passive' here"),
        (("--seat", "right"), "the seat is 'left' there and 'right' here"),
    ],
)
def test_another_run_is_not_written_over(out, change, message):
    shoot(out)
    before = out.read_bytes()
    with pytest.raises(UserError, match=message):
        shoot(out, *change)
    assert out.read_bytes() == before


def test_a_file_of_another_kind_is_not_written_over(out):
    out.write_text("my thesis")
    with pytest.raises(UserError, match="is not a checkpoint"):
        shoot(out)
    assert out.read_text() == "my thesis"


@pytest.mark.parametrize("name", ["policy.png", "policy.small.zip", "policy.logs"])
def test_a_users_file_beside_the_policy_stops_the_training_before_it_starts(out, name):
    imsave(out.with_name(name), np.eye(2), format="png")
    before = out.with_name(name).read_bytes()
    with pytest.raises(UserError, match=name):
        train_output("coffee", "--expert", "--steps", 1, "--eval-seeds", 0, "--out", out)
    assert [(file.name, file.read_bytes()) for file in out.parent.iterdir()] == [(name, before)]


@pytest.mark.parametrize(("name", "value"), [("version", 1), ("plan_names", ("lean",))])
def test_a_run_is_not_resumed_in_a_market_that_has_changed(out, monkeypatch, name, value):
    shoot(out, *EVOLVING)
    before = out.read_bytes()
    monkeypatch.setattr(archery.Archery, name, value)
    with pytest.raises(UserError, match=f"only marketzoo {version('marketzoo')}.* It still plays"):
        shoot(out, *EVOLVING, "--steps", 1000)
    assert out.read_bytes() == before


def test_a_released_checkpoint_names_the_release_that_can_resume_it(out):
    released = Path(__file__).parents[1] / "release/0.1.0/swap/policy.zip"
    shutil.copy(released, out)
    with pytest.raises(UserError, match=r"only marketzoo 0\.1\.0"):
        train("swap", "--out", out)
    assert out.read_bytes() == released.read_bytes()


def test_a_checkpoint_can_not_have_a_module_imported(out, monkeypatch):
    shoot(out, *EVOLVING)
    network = read_network(out)
    training = copy.deepcopy(network.description.training)
    training["recipe"]["market"] = "py:strangers:market"
    Network(network.description.model_copy(update={"training": training}), network.weights).write(out)
    out.with_name("strangers.py").write_text("market = None")
    monkeypatch.syspath_prepend(out.parent)
    with pytest.raises(UserError, match="holds another run"):
        shoot(out, *EVOLVING)
    assert "strangers" not in sys.modules


def test_a_changed_frozen_policy_is_noticed(out, tmp_path):
    frozen = tmp_path / "frozen.zip"
    shoot(frozen)
    shoot(out, "--others", f"right=rl:{frozen}")
    shoot(frozen, "--steps", 384)
    with pytest.raises(UserError, match="the policy of right"):
        shoot(out, "--others", f"right=rl:{frozen}", "--steps", 384)
