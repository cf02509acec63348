"""The benchmark runs and counts honestly. Its speeds are not tested."""

import json
import subprocess
import sys

import numpy as np
import pytest

import coffee_env
from marketzoo.bench.timing import Finding
from marketzoo.bench.workloads import VectorDecisions, copies, sample_masked


def bench(*arguments):
    command = [sys.executable, "-m", "marketzoo", "bench", "--seconds", "0", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


def test_allowed_actions_are_sampled_evenly_and_a_forced_one_is_no_decision():
    masks = np.tile(np.int8([[1, 0, 0, 0, 0], [1, 0, 1, 0, 1]]), (3000, 1))
    actions, decisions = sample_masked(masks, np.random.default_rng(0))
    assert decisions == 3000 and not actions[::2].any()
    assert np.bincount(actions[1::2]) == pytest.approx([1000, 0, 1000, 0, 1000], rel=0.1)


def test_the_vector_loop_plays_whole_episodes():
    assert VectorDecisions(coffee_env.SPEC, 4, days=7)() == 4 * 7


def test_a_sleeper_makes_no_decision():
    work = VectorDecisions(coffee_env.SPEC, 2, learners=6, seat="*", actions="discrete", days=3)
    step, awake = work.envs.step, []
    work.envs.step = lambda actions: awake.append(work.envs.action_masks().sum(axis=1) > 1) or step(actions)
    assert 0 < work() == np.sum(awake) < np.size(awake)


def test_the_copy_that_is_timed_copies_worlds():
    envs = VectorDecisions(coffee_env.SPEC, 4, days=7).envs
    assert [work() for work in copies(envs)] == [2, 2]
    assert envs.step(np.zeros(envs.action_space.shape))[4]["seed"].tolist() == [0, 1, 0, 1]


def test_a_target_applies_to_the_ratio_where_there_is_a_baseline():
    assert Finding("", 400, "", baseline=100, at_least=5).met is False
    assert Finding("", 400, "", baseline=100, at_most=5).met is True
    assert Finding("", 400, "", at_most=300).met is False


def test_it_reports_one_eight_and_many_worlds_and_says_how_to_get_the_peer(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = bench("coffee", "--set", "days=1", "--only", "everyone", "--only", "parallel", "--json")
    rows = json.loads(done.stdout)
    assert [row["name"].split()[0] for row in rows] == ["1", "8", "1,024", "Parallel"]
    assert all(row["ratio"] == pytest.approx(row["value"] / row["baseline"]) for row in rows)
    assert "make peer" in done.stderr


def test_it_prints_a_markdown_table():
    header, rule, *rows = bench(
        "bazaar", "--set", "days=1", "--set", "traders=4", "--only", "episode"
    ).stdout.splitlines()
    assert {line.count("|") for line in (header, rule, *rows)} == {7}
    assert rows[-1].startswith("| bazaar | an episode of scripts, days=1, traders=4 |")


@pytest.mark.parametrize(
    ("arguments", "error"),
    [(["--only", "plan"], "plans"), (["--only", "everyone", "--peer", sys.executable], "make peer")],
)
def test_a_mistake_is_explained(arguments, error):
    done = bench("coffee", "--set", "days=1", *arguments)
    assert done.returncode and error in done.stderr.splitlines()[-1]
