"""Policy files: what they hold, and where they refuse to play."""

import copy
import json
import math
import shutil
from dataclasses import replace
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest
from stable_baselines3 import PPO

import marketzoo
from market_agents import expert_beside, policy_file
from market_agents.policy_file import DESCRIPTION, WEIGHTS
from market_core import UserError, find_market
from market_core.registry import MARKETS
from market_wrappers.sb3 import MarketVecEnv, save_policy
from marketzoo.evaluation import evaluate
from tests.runs.commands import scores
from tests.training.archery import FIFTHS, SPEC, Archer, Archery, Sight

FORMAT_1 = Path(__file__).parent / "format_1.zip"
"""Never rewrite it. Its plan is 0.5 tanh(2 target) + 0.25 tanh(target − progress + 0.5) − 0.125."""
ARCHER = f"rl:{FORMAT_1}"
RELEASED = sorted(Path(__file__).parents[1].glob("release/0.1.0/*/policy.zip"))


def altered(folder, weights=None, **changes):
    with ZipFile(FORMAT_1) as old, ZipFile(folder / "altered.zip", "w", ZIP_DEFLATED) as new:
        new.writestr(DESCRIPTION, json.dumps(json.loads(old.read(DESCRIPTION)) | changes))
        new.writestr(WEIGHTS, old.read(WEIGHTS) if weights is None else weights)
    return folder / "altered.zip"


def test_format_1_always_opens():
    policy = marketzoo.player(ARCHER).policy
    expected = 0.5 * math.tanh(2 * 0.3) + 0.25 * math.tanh(0.3 - 0.6 + 0.5) - 0.125
    assert policy([0.3, 0.6]) == pytest.approx([expected], abs=1e-15)
    assert policy([[0, 0], [0.3, 0.6]])[1] == pytest.approx([expected], abs=1e-15)


def test_copies_share_the_network():
    player = marketzoo.player(ARCHER)
    assert copy.deepcopy(player).policy is player.policy is marketzoo.player(ARCHER).policy


def test_it_takes_another_seat_of_its_role():
    left, right = (evaluate("archery", ARCHER, [0], seat).figures["points"] for seat in ("left", "right"))
    assert left == right


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"market": "coffee"}, "trained in the archery market, so it can't play in coffee"),
        ({"market": "archery", "seat": "coach"}, "trained as left, so it can't play coach"),
        (
            {"market": "archery", "settings": {"gauge": "bull"}},
            "with the input 'target', which this market lacks",
        ),
    ],
)
def test_a_mismatch_is_refused(keywords, message):
    with pytest.raises(UserError, match=message):
        evaluate(player=ARCHER, seeds=[0], **keywords)


class Growing(Archery):
    """A later version, with a new name ahead of the old ones in each list."""

    version = 1
    plan_names = ("lean", "aim")
    action_names = ("idle", "throw the bow", *Archery.action_names[1:])

    def __init__(self, config):
        super().__init__(config)
        self.observation_names = self.summary_names = self.feature_names = ("wind", "progress", "target")

    def view(self, agent):
        return 0.9, *reversed(super().view(agent))

    def executor(self, agent):
        return LeaningArcher()

    def decoder(self, agent):
        return WiderSight()


class LeaningArcher(Archer):
    def follow(self, plan):
        super().follow([plan[1] + plan[0]])


class WiderSight(Sight):
    def mask(self, view):
        return np.insert(super().mask(view[::-1]), 1, 1)

    def call(self, view, action):
        assert action != 1
        return super().call(view, max(0, action - 1))


def discrete(folder):
    """All its outputs are below 0, which a new action's must not pass."""
    trained = policy_file.read_network(FORMAT_1).description.model_copy(
        update={"format": 2, "actions": "discrete", "action_names": Archery.action_names, "hidden": ()}
    )
    marks = np.array([-1, *FIFTHS])
    weights = np.concatenate([np.outer(2 * marks, [1, 0]).ravel(), -(marks**2) - 9])
    policy_file.Network(trained, weights).write(folder / "discrete.zip")
    return folder / "discrete.zip"


def scaled(folder):
    return altered(folder, squashed=True, scaling={"mean": [0.3, 0.5], "deviation": [0.5, 2], "limit": 1})


@pytest.mark.parametrize("file_in", [lambda folder: FORMAT_1, scaled, discrete])
def test_it_plays_alike_in_a_market_that_has_gained_names(file_in, tmp_path, monkeypatch):
    name = f"rl:{file_in(tmp_path)}"
    before = evaluate("archery", name, range(3), others="passive").scores
    monkeypatch.setitem(MARKETS, "archery", replace(SPEC, market=Growing))
    assert evaluate("archery", name, range(3), others="passive").scores == before


def test_the_expert_plays_alike_in_a_market_that_has_gained_names(tmp_path, monkeypatch):
    (tmp_path / "experts").mkdir()
    scaled(tmp_path).rename(tmp_path / "experts" / "archer.zip")
    baselines, found = {**SPEC.baselines, "expert": expert_beside(str(tmp_path / "here.py"))}, []
    for market in (Archery, Growing):
        monkeypatch.setitem(MARKETS, "archery", replace(SPEC, market=market, baselines=baselines))
        found.append(evaluate("archery", "expert", range(3), others="passive").scores)
    assert found[0] == found[1]


def test_a_frozen_opponent_that_knows_fewer_names_plays_in_a_compiled_batch_as_in_a_run(roaster, tmp_path):
    trained = policy_file.read_network(roaster).description
    fewer = {
        "observation_names": trained.observation_names[:0:-2],
        "action_names": trained.action_names[:0:-1],
    }
    older = trained.model_copy(update=fewer)
    policy_file.Network(older, np.random.default_rng(0).normal(0, 0.2, older.size)).write(
        tmp_path / "old.zip"
    )
    rival, short = {"roaster_B": f"rl:{tmp_path / 'old.zip'}"}, {"days": 8}
    batched = evaluate("coffee", "heuristic", [0], others=rival, settings=short)
    assert (
        batched.scores[0]
        == marketzoo.run_episode("coffee", tmp_path / "run", seats=rival, settings=short).outcome.scores
    )


@pytest.mark.parametrize("file", RELEASED, ids=lambda file: file.parent.name)
def test_a_released_policy_plays_and_is_known_as_ours(file):
    market = file.parent.name
    found = evaluate(market, f"rl:{file}", [0], settings=find_market(market).quick)
    assert np.isfinite(found.figures["summed_reward"]).all()
    policy_file.POLICY_FILE.check(file)


def test_saving_replaces_a_policy_but_no_other_zip(tmp_path):
    model = PPO("MlpPolicy", MarketVecEnv("archery", 1), n_steps=2, batch_size=2)
    save_policy(model, shutil.copy(FORMAT_1, tmp_path / "ours.zip"))
    with ZipFile(tmp_path / "backup.zip", "w") as archive:
        archive.write(FORMAT_1, "policy.zip")
    before = (tmp_path / "backup.zip").read_bytes()
    with pytest.raises(UserError, match="not a policy that marketzoo wrote"):
        save_policy(model, tmp_path / "backup.zip")
    assert (tmp_path / "backup.zip").read_bytes() == before


def test_run_refuses_a_roaster_as_a_farmer(roaster):
    with pytest.raises(UserError, match="trained as roaster_A, so it can't play farmer_A"):
        scores("run", "coffee", "--seat", f"farmer_A=rl:{roaster}")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 4}, "format 4, and this release reads up to 3"),
        ({"format": "new"}, "damaged"),
        ({"hidden": [3]}, "weights do not fit"),
        ({"hidden": [10**30]}, "weights do not fit"),
        ({"activation": "swish"}, "activation"),
        ({"scaling": {"mean": [0], "deviation": [1], "limit": 1}}, "scaling does not fit"),
        ({"weights": b"odd"}, "damaged"),
        ({"weights": np.full(9, np.nan, "<f4").tobytes()}, "not numbers"),
    ],
)
def test_a_bad_file_is_refused(changes, message, tmp_path):
    with pytest.raises(UserError, match=message):
        marketzoo.player(f"rl:{altered(tmp_path, **changes)}")


def test_a_field_from_a_later_release_is_ignored(tmp_path):
    assert marketzoo.player(f"rl:{altered(tmp_path, colour='red')}").policy([0, 0]).shape == (1,)


def test_a_huge_member_is_not_unpacked(tmp_path, monkeypatch):
    monkeypatch.setattr(policy_file, "LARGEST_MEMBER", 2**20)
    with pytest.raises(UserError, match="larger than 1 MB"):
        marketzoo.player(f"rl:{altered(tmp_path, weights=bytes(2**21))}")


def test_other_files_are_named_for_what_they_are(tmp_path):
    (tmp_path / "cut.zip").write_bytes(FORMAT_1.read_bytes()[:200])
    with ZipFile(tmp_path / "sb3.zip", "w") as archive:
        archive.writestr("data", "{}")
    for name, message in [("cut.zip", "damaged"), ("sb3.zip", "save_policy"), ("none.zip", "no policy file")]:
        with pytest.raises(UserError, match=message):
            marketzoo.player(f"rl:{tmp_path / name}")
    with pytest.raises(UserError, match="Name the policy's file"):
        marketzoo.player("rl")


def test_a_run_is_not_resumed_with_other_weights(tmp_path):
    file = shutil.copy(FORMAT_1, tmp_path / "policy.zip")
    command = ("run", "archery", "--seat", f"rl:{file}", "--out", tmp_path / "run", "--workers", 1)
    assert scores(*command) == scores(*command)
    altered(tmp_path, weights=np.zeros(9, "<f4").tobytes()).replace(file)
    with pytest.raises(UserError, match="the policy of left"):
        scores(*command, "--seeds", "0-1")
