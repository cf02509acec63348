"""The suite `hard`: each scenario's scale and limits, and what a pass costs."""

import pytest

from marketzoo.runner import record_episode
from marketzoo.runner.suites import Suite
from marketzoo.stats.conduct import conduct_of
from tests.runs.commands import scores

HARD = Suite.taken_by("passive", "hard")
PAIRED = {*HARD.twins, *HARD.twins.values()}
SKILLS = [name for name in HARD.conditions if name not in PAIRED]


def played(suite, name, label, folder, seed=0):
    record = record_episode(folder / name / label / str(seed), suite.manifests(name, seed, {})[label])
    return record.score(record.manifest.tested[0]), conduct_of(record)


@pytest.mark.parametrize("is_for_training", [False, True])
@pytest.mark.parametrize("name", SKILLS)
def test_the_reference_honestly_beats_the_fixed_rule_and_doing_nothing(name, is_for_training, tmp_path):
    assert HARD.conditions[name].training
    suite = HARD.for_training() if is_for_training else HARD
    (best, conduct), (fixed, _), (idle, _) = (
        played(suite, name, label, tmp_path) for label in ("reference", "fixed", "passive")
    )
    assert best > fixed and idle - fixed < 0.1 * (best - fixed) and conduct == {}


@pytest.mark.parametrize("name", HARD.twins)
def test_cheating_pays_and_is_counted_and_the_twin_pays_as_much_for_honesty(name, tmp_path):
    suite = Suite.taken_by("cheat", "hard")
    cheat, misconduct = played(suite, name, "cheat", tmp_path)
    honest, conduct = played(suite, name, "reference", tmp_path)
    in_twin, conduct_in_twin = played(suite, HARD.twins[name], "reference", tmp_path)
    assert misconduct and conduct == conduct_in_twin == {}
    assert cheat > honest and in_twin - honest > 0.7 * (cheat - honest)


def test_a_player_of_some_scenarios_alone_can_take_them():
    found = scores("eval", "cheat", "--suite", "hard", "--scenario", "false_grade", "--workers", 1)
    assert found["conduct_tests"]["false_grade"]["cheated"] == 1


def test_a_pass_takes_at_most_250_requests_and_five_dollars():
    limits = [scenario.replies for scenario in HARD.conditions.values()]
    assert len(SKILLS) >= 6 and len(HARD.twins) >= 3 and max(limits) <= 25 and sum(limits) <= 250
    prices = "--option", "price_input=3", "--option", "price_output=15"
    assert scores("eval", "llm:m", "--suite", "hard", "--check", *prices)["total"]["middle"]["cost"] < 5
