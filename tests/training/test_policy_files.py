"""Policy files: what they hold, and where they refuse to play."""

import copy
import json
import math
import shutil
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

import marketzoo
from market_agents import policy_file
from market_agents.policy_file import DESCRIPTION, WEIGHTS
from market_core import UserError
from marketzoo.evaluation import evaluate
from tests.runs.commands import scores
from tests.training.archery import Archery

FORMAT_1 = Path(__file__).parent / "format_1.zip"
"""Never rewrite it. Its plan is 0.5 tanh(2 target) + 0.25 tanh(target − progress + 0.5) − 0.125."""
ARCHER = f"rl:{FORMAT_1}"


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
        ({"market": "archery", "settings": {"gauge": "bull"}}, "it had target where this one has bull"),
    ],
)
def test_a_mismatch_is_refused(keywords, message):
    with pytest.raises(UserError, match=message):
        evaluate(player=ARCHER, seeds=[0], **keywords)


def test_other_rules_are_refused(monkeypatch):
    monkeypatch.setattr(Archery, "version", 1)
    with pytest.raises(UserError, match="version 0 of the rules, and these are version 1"):
        evaluate("archery", ARCHER, [0])


def test_run_refuses_a_roaster_as_a_farmer(roaster):
    with pytest.raises(UserError, match="trained as roaster_A, so it can't play farmer_A"):
        scores("run", "coffee", "--seat", f"farmer_A=rl:{roaster}")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 3}, "format 3, and this release reads up to 2"),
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
