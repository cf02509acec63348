"""Any seed below 2**64 plays, as Minari and other libraries draw all 64 bits."""

import gymnasium
import pytest

import marketzoo
from market_core import UserError, find_market
from market_core.registry import BUILT_IN
from market_core.seeds import next_seed
from marketzoo.evaluation import evaluate
from tests import test_same_episode as same

LARGE = 2**64 - 5
"""A float can't hold it, so a seed that passes through one is seen to change."""
MIXED = [3, 2**63 + 1, LARGE]


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_env_gives_one_episode_and_the_top_bit_counts(name, monkeypatch):
    spec = find_market(name)
    monkeypatch.setattr(same, "LONGER", {})
    monkeypatch.setattr(same, "SEED", LARGE)
    expected = same.aec_scores(spec, "heuristic")
    for play in (same.parallel_scores, same.seat_env_scores, same.vector_scores):
        assert play(spec, "heuristic") == expected, play.__name__
    monkeypatch.setattr(same, "SEED", LARGE - 2**63)
    assert same.vector_scores(spec, "heuristic") != expected


@pytest.mark.parametrize("mode", ["vector_entry_point", "sync"])
def test_large_and_small_seeds_share_a_vector_env(mode):
    envs = gymnasium.make_vec("marketzoo/Coffee-v0", 3, mode, days=3)
    assert envs.reset(seed=MIXED)[1]["seed"].tolist() == MIXED
    assert envs.reset()[1]["seed"].tolist() == [next_seed(seed) for seed in MIXED]


def test_copies_are_redrawn_from_large_seeds():
    envs = gymnasium.make_vec("marketzoo/Coffee-v0", 3, days=3)
    assert envs.reset(seed=2**64 - 1)[1]["seed"].tolist() == [2**64 - 1, 0, 1]
    assert envs.copy_worlds([0, 0, 0], [0, 1, 2], MIXED)[1]["seed"].tolist() == MIXED
    with pytest.raises(UserError, match=r"from 0 to 2\*\*64 - 1"):
        envs.reset(seed=2**64)


def test_records_and_the_text_env_keep_a_large_seed(tmp_path):
    settings = find_market("swap").quick
    records = [
        marketzoo.run_episode("swap", tmp_path / f"seed_{seed}", settings=settings, seed=seed)
        for seed in MIXED
    ]
    assert marketzoo.load_results(tmp_path)["seed"].unique().tolist() == MIXED
    played = evaluate("swap", "heuristic", MIXED, settings=settings)
    assert played.scores == [record.outcome.scores for record in records]
    env = marketzoo.text_env("swap", **settings)
    assert env.reset(LARGE) == env.reset(LARGE) != env.reset(LARGE - 2**63)
