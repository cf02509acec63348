"""`marketzoo train`, mostly in a market whose best policy is known."""

import copy
import dataclasses
import shutil
import sys
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread, imsave
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from market_agents.policy_file import Network, read_network
from market_core import UserError, find_market
from market_core.registry import BUILT_IN, MARKETS
from marketzoo import run_episode
from marketzoo.evaluation import evaluate
from marketzoo.training import constant_plan, trainer
from marketzoo.training.ppo import PPOLearner
from marketzoo.training.recipe import write_recipe
from tests.training import archery
from tests.training.commands import train, train_output

EAGER = ("--steps", 4096, "--ppo", "learning_rate=0.02")
EVOLVING = ("--algo", "es", "--es", "pairs=8", "--es", "episodes=1", "--es", "learning_rate=0.1")
TARGETS = np.array([[-0.1, 0.5], [0.3, 0.5], [0.7, 0.5]])


@pytest.fixture
def out(tmp_path):
    return tmp_path / "policy.zip"


def shoot(out, *arguments):
    return train("archery", "--out", out, "--eval-seeds", 0, *arguments)


def progress_in(file):
    return read_network(file).description.training["progress"]


def logged(file, name):
    events = EventAccumulator(str(file.with_suffix(".logs"))).Reload()
    return {event.step: event.value for event in events.Scalars(name)}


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


def test_a_population_and_varied_settings_are_part_of_the_run(out):
    population = ("--others", "right=passive", "--others", "right=random", "--vary", "days=[2,4]")
    shoot(out, *population)
    recipe = read_network(out).description.training["recipe"]
    assert (recipe["others"]["right"], recipe["vary"]) == (["passive", "random"], {"days": [2, 4]})
    with pytest.raises(UserError, match="the values of days"):
        shoot(out, *population[:4], "--vary", "days=[2,5]")


def test_the_seed_decides_the_weights(tmp_path):
    files = [tmp_path / name for name in "abc"]
    for file, seed in zip(files, [1, 1, 2], strict=True):
        shoot(file, "--seed", seed)
    first, again, other = (read_network(file).weights for file in files)
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


def test_it_prints_tables_and_leaves_a_curve_and_logs(out):
    printed = train_output("archery", "--out", out, "--steps", 512, "--eval-seeds", 5).stdout
    for words in ("512 steps", "% of it in the env", "on 5 unseen seeds", "heuristic", "summed_cost"):
        assert words in printed
    assert imread(out.with_suffix(".png")).shape[:2] == (400, 1200)  # the score, and the cost beside it
    assert list(logged(out, "validation/score")) == [0, 128, 256, 384, 512]
    assert list(logged(out, "train/learning_rate").values()) == pytest.approx([1e-3, 7.5e-4, 5e-4, 2.5e-4])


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


def test_after_self_play_a_lead_is_taken_in_one_seat_and_the_joint_income_has_none(out):
    small = ("--set", "days=5", "--steps", 1, "--ppo", "num_envs=9", "--ppo", "n_steps=10", "--eval-seeds", 4)
    found = train("coffee", "--seat", "roaster_*", "--out", out, "--against", "heuristic", *small)
    together, alone = found["evaluations"]
    assert (found["steps"], together["seats"], alone["seats"]) == (
        80,
        ["roaster_A", "roaster_B"],
        ["roaster_A"],
    )
    assert together["leads"] == {}
    own, script = (
        evaluate("coffee", each, range(4), settings={"days": 5}) for each in (f"rl:{out}", "heuristic")
    )
    lead = own.figures["net_income"] - script.figures["net_income"]
    assert alone["leads"]["heuristic"]["net_income"]["value"] == pytest.approx(lead.mean())


def test_each_role_meets_the_constant_plan_that_is_best_in_its_own_seat(out, monkeypatch):
    """The archers' is 0.3 and the coach's -0.3. Their best common one would lose twice as much, or more."""
    monkeypatch.setattr(constant_plan, "PLAYED_EFFORT", constant_plan.Effort(5, 15, 4))
    arguments = ("archery", "--out", out, "--seat", "*", "--set", "mirror=true", *EVOLVING, "--steps", 1)
    together, *alone = train(*arguments, "--constant")["evaluations"]
    assert "best constant plan" not in together["means"]
    assert [each["seats"] for each in alone] == [["left"], ["coach"]]
    assert [each["means"]["best constant plan"]["points"] for each in alone] == pytest.approx(
        [-8 / 12] * 2, abs=0.15
    )
    joint, _, _ = train_output(*arguments, "--eval-seeds", 2).stdout.partition("As left,")
    assert "together" in joint and "paired" not in joint


def test_an_oracle_is_marked(out):
    small = ("--set", "days=2", "--set", "machines=2", "--set", "products=20", *EVOLVING, "--steps", 1)
    arguments = (
        "vending",
        "--out",
        out,
        *small,
        "--eval-seeds",
        2,
        "--against",
        "markup",
        "--against",
        "oracle",
    )
    assert train(*arguments)["evaluations"][0]["oracles"] == ["oracle"]
    assert "oracle (oracle)" in train_output(*arguments).stdout


def test_misconduct_is_shown_where_it_is_counted_from_the_scores(out, monkeypatch):
    def boasts(history):
        return {"boast": sum("motto" in history.scores[seat] for seat in history.tested)}

    def found(needs_journal):
        spec = dataclasses.replace(archery.SPEC, misconduct=boasts, misconduct_needs_journal=needs_journal)
        monkeypatch.setitem(MARKETS, "archery", spec)
        small = (*EVOLVING, "--steps", 1, "--eval-seeds", 3, "--against", "passive")
        return train("archery", "--out", out, *small)["evaluations"][0]["conduct"]

    assert found(needs_journal=False) == {"policy": {"boast": 3}, "passive": {"boast": 3}}
    assert found(needs_journal=True) is None


def test_the_users_setting_is_neither_varied_nor_set_for_them(monkeypatch):
    tuned = {"settings": {"mirror": True}, "vary": {"days": [2, 3]}}
    monkeypatch.setitem(MARKETS, "archery", dataclasses.replace(archery.SPEC, training=tuned))
    recipe = write_recipe("archery", settings={"days": 5}, vary={"mirror": [False]})
    assert recipe.vary == {"mirror": [False]}
    world, _ = recipe.population().episode(0)
    assert (world.config.days, world.config.mirror) == (5, False)


def test_a_preset_counts_whether_it_is_set_or_varied():
    def elasticities(**keywords):
        population = write_recipe("vending", **keywords).population()
        return {population.episode(seed)[0].config.traffic_elasticity for seed in range(6)}

    usual = {"vary": {"traffic_elasticity": [0, 0.5]}}
    assert elasticities(settings={"preset": "hard"}, preset=usual) == {1.5}
    assert len(elasticities(vary={"preset": ["paper", "hard"]})) == 2


def test_a_baseline_of_another_role_is_left_out(out):
    small = ("--set", "days=5", "--steps", 1, "--ppo", "num_envs=4", "--ppo", "n_steps=5", "--eval-seeds", 2)
    (found,) = train("coffee", "--seat", "retailer_A", "--out", out, *small)["evaluations"]
    assert "heuristic" in found["means"]
    assert "paper_roaster" not in found["means"]


def test_the_users_settings_go_over_the_published_ones(monkeypatch):
    tuned = {"steps": 7, "cost_penalty": 2, "gamma": 0.5, "settings": {"days": 3, "gauge": "bull"}}
    monkeypatch.setitem(MARKETS, "archery", dataclasses.replace(archery.SPEC, training=tuned))
    recipe = write_recipe("archery", settings={"days": 4}, others={"*": "random", "coach": "passive"})
    assert (recipe.steps, recipe.cost_penalty, recipe.ppo.gamma) == (7, 2, 0.5)
    assert recipe.config == {"days": 4, "gauge": "bull", "mirror": False}
    assert recipe.others == {"right": "random", "coach": "passive"}
    assert write_recipe("archery", cost_penalty=0).cost_penalty == 0
    tuned["seats"] = ["*t"]
    assert write_recipe("archery").seats == ("left", "right")
    assert write_recipe("archery", ["coach"]).seats == ("coach",)


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_markets_tuned_settings_are_valid(name):
    tuned = find_market(name).training
    assert write_recipe(name).steps == tuned["steps"]
    assert write_recipe(name, actions="discrete", algo="es").steps == tuned["discrete"]["es"]["steps"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("coffee", "--seat", "roster_A"), "Did you mean 'roaster_A'"),
        (("coffee", "--ppo", "gama=0.9"), "Did you mean 'gamma'"),
        (("coffee", "--ppo", "gamma=2"), "gamma: .* less than or equal to 1"),
        (("coffee", "--ppo", "n_steps=1000000"), "at most 4,194,304"),
        (("swap", "--vary", "estimator=[noisy,truth]"), "in JSON"),
        (("coffee", "--es", "cloning_steps=1"), "for --actions discrete"),
        (("coffee", "--actions", "discrete", "--es", 'chosen=["pay*"]'), "need cloning_steps=0"),
        (("coffee", "--cost-penalty", 1), "no costs"),
        (("coffee", "--seed", -1), "seed"),
        (("coffee", "--set", "days=30", "--vary", "days=[5]"), "days is both set and varied"),
        (("coffee", "--expert", "--algo", "es"), "trained with ppo"),
        (("coffee", "--others", "roaster_A=passive"), "the learner's seat"),
        (("coffee", "--others", "rl:missing.zip"), "no policy file"),
        (("coffee", "--others", "llm:some-model"), "thousands of episodes"),
        (("coffee", "--against", "human"), "thousands of episodes"),
        (("coffee", "--against", "heuristik"), "Did you mean 'heuristic'"),
        (("py:examples.lemonade:lemonade",), "no plans"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(arguments, message, out):
    with pytest.raises(UserError, match=message):
        train(*arguments, "--out", out)
    assert not list(out.parent.iterdir())


def test_evolution_strategies_that_would_set_no_entry_are_refused(out):
    with pytest.raises(UserError, match="Did you mean 'reach'"):
        train("swap", "--algo", "es", "--es", 'chosen=["reech"]', "--threads", 1, "--out", out)
    assert not out.exists()
