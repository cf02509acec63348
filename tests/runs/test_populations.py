"""Experiments whose opponents and settings are drawn for each seed."""

import pytest

from market_core import UserError
from marketzoo import find_records
from marketzoo.evaluation import evaluate
from marketzoo.stats.leaderboards import compare
from tests.runs.commands import marketzoo

OTHERS, VARY = {"person_2": ["passive", "eager"], "person_3": "silent"}, {"agreement": [0.6, 0.9]}
FILE = """
market = "swap"
seeds = "0-7"
players = ["heuristic", "passive"]
others = { person_2 = ["passive", "eager"], person_3 = "silent" }
score = "estimated_score"
config = { people = 5 }
vary = { agreement = [0.6, 0.9] }
"""


@pytest.fixture
def run(tmp_path):
    def command(text, *flags):
        (tmp_path / "x.toml").write_text(text)
        printed = marketzoo("run", tmp_path / "x.toml", "--out", tmp_path / "out", "--workers", 1, *flags)
        return printed, find_records([tmp_path / "out"])

    return command


def test_each_seed_draws_what_the_envs_draw_and_all_are_pooled(run):
    run(FILE, "--seeds", "0-2")
    printed, records = run(FILE)
    own = [record for record in records if record.manifest.label == "heuristic"]
    played = evaluate("swap", "heuristic", range(8), None, OTHERS, {"people": 5}, VARY)
    assert [record.score("person_1") for record in own] == played.figures["estimated_score"].tolist()
    assert {record.manifest.players["person_2"] for record in own} == {"passive", "eager"}
    assert {record.manifest.config["agreement"] for record in own} == {0.6, 0.9}
    (contest,) = compare(records)
    assert [each.finished for each in contest.standings] == [8, 8]
    assert "passive or eager" in " ".join(printed.split())


def test_another_population_is_another_run(run):
    run(FILE, "--seeds", "0")
    with pytest.raises(UserError, match="person_2 is"):
        run(FILE.replace('"eager"]', '"eager", "holdout"]'))


def test_a_setting_that_moves_others_can_vary(run):
    text = 'market = "vending"\nseeds = "0-5"\nplayers = ["passive"]\nconfig = { days = 1, products = 9 }\n'
    _, records = run(text + 'vary = { preset = ["paper", "hard"] }')
    assert {record.manifest.config["traffic_elasticity"] for record in records} == {0, 1.5}
    assert len(compare(records)) == 1


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"eager"', '"eagre"', "Did you mean 'eager'"),
        ('"eager"', '"llm:m"', "a model can't be drawn"),
        ("person_3", "person_9", "person_9"),
        ("[0.6, 0.9]", "[0.6, 7]", "agreement"),
        ("estimated_score", "estimate_score", "Did you mean 'estimated_score'"),
    ],
)
def test_a_mistake_is_found_before_anything_is_played(run, tmp_path, old, new, words):
    with pytest.raises(UserError, match=words):
        run(FILE.replace(old, new))
    assert not (tmp_path / "out").exists()
