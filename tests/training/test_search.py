import numpy as np
import pytest

from market_core import UserError
from marketzoo import run_episode
from marketzoo.training.recipe import write_recipe
from marketzoo.training.search import Oracle
from tests.training.archery import FIFTHS, Archery, ArcheryConfig

SEEDS = range(2)


def targets(seed):
    market = Archery(ArcheryConfig())
    market.reset(seed)
    return market.targets[:-1]


def test_it_finds_the_nearest_mark_although_its_teacher_aims_elsewhere():
    oracle = Oracle(write_recipe("archery", actions="discrete"), candidates=7, futures=1, horizon=2)
    for seed in SEEDS:
        least = (np.subtract.outer(targets(seed), FIFTHS) ** 2).min(axis=1).sum()
        assert oracle.play(seed).scores["points"] == pytest.approx(-least)


def test_it_wins_back_nine_tenths_of_what_its_base_loses_with_plans():
    oracle = Oracle(write_recipe("archery"), candidates=24, futures=1, horizon=1)
    lost = sum(((0.6 - 2 * targets(seed)) ** 2).sum() for seed in SEEDS)
    assert -sum(oracle.play(seed).scores["points"] for seed in SEEDS) < lost / 10


def test_it_does_not_know_the_luck(monkeypatch):
    """A shot is scored against a target that is drawn only as it lands, so none can be aimed at."""
    apply = Archery.apply

    def apply_blind(market, *call):
        market.targets[market.today] = np.random.default_rng([market.seed, market.today]).choice(FIFTHS)
        return apply(market, *call)

    monkeypatch.setattr(Archery, "apply", apply_blind)
    oracle = Oracle(write_recipe("archery", actions="discrete"), candidates=7, futures=2, horizon=1)
    assert np.mean([oracle.play(seed).scores["points"] for seed in SEEDS]) < -8 * np.var(FIFTHS) / 2


@pytest.mark.parametrize(("actions", "base"), [("plan", "expert"), ("discrete", None)])
def test_its_episode_is_played_again_in_a_record_that_marks_an_oracle(actions, base, tmp_path):
    recipe = write_recipe("swap", ["person_1"], settings={"people": 8}, actions=actions)
    episode = Oracle(recipe, base, candidates=4, futures=2).play(1)
    record = run_episode(
        "swap", tmp_path, seed=1, seats={"person_1": episode.player()}, settings={"people": 8}
    )
    assert record.outcome.scores["person_1"] == episode.scores and episode.scores["trades"]
    assert record.manifest.seats["person_1"].oracle


@pytest.mark.parametrize(
    ("seats", "keywords", "message"),
    [
        (["left", "right"], {}, "one seat"),
        (["left"], {"futures": 0}, "at least 1"),
        (["left"], {"base": "passive"}, "not a policy"),
        (["left"], {"chosen": ["arm"]}, "aim"),
    ],
)
def test_what_it_cannot_search_is_refused(seats, keywords, message):
    with pytest.raises(UserError, match=message):
        Oracle(write_recipe("archery", seats), **{"candidates": 2} | keywords)
