"""What `marketzoo train` reports once it has learned."""

import dataclasses

import pytest
from matplotlib.image import imread
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from market_core.registry import MARKETS
from marketzoo.evaluation import evaluate
from marketzoo.training import constant_plan
from tests.training import archery
from tests.training.commands import EVOLVING, train, train_output


def logged(file, name):
    events = EventAccumulator(str(file.with_suffix(".logs"))).Reload()
    return {event.step: event.value for event in events.Scalars(name)}


def test_it_prints_tables_and_leaves_a_curve_and_logs(out):
    printed = train_output("archery", "--out", out, "--steps", 512, "--eval-seeds", 5).stdout
    for words in ("512 steps", "% of it in the env", "on 5 unseen seeds", "heuristic", "summed_cost"):
        assert words in printed
    assert imread(out.with_suffix(".png")).shape[:2] == (400, 1200)  # the score, and the cost beside it
    assert list(logged(out, "validation/score")) == [0, 128, 256, 384, 512]
    assert list(logged(out, "train/learning_rate").values()) == pytest.approx([1e-3, 7.5e-4, 5e-4, 2.5e-4])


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


def test_a_baseline_of_another_role_is_left_out(out):
    small = ("--set", "days=5", "--steps", 1, "--ppo", "num_envs=4", "--ppo", "n_steps=5", "--eval-seeds", 2)
    (found,) = train("coffee", "--seat", "retailer_A", "--out", out, *small)["evaluations"]
    assert "heuristic" in found["means"]
    assert "paper_roaster" not in found["means"]


def test_a_player_that_is_not_compiled_has_fewer_seeds_played(out):
    small = ("coffee2", "--out", out, "--set", "days=2", *EVOLVING, "--steps", 1, "--against")
    seeds = [train(*small, rival)["evaluations"][0]["seeds"] for rival in ("heuristic", "paper_roaster")]
    assert seeds == [200, 30]
