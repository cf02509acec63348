import json
import sys
from collections import Counter

import pytest

from market_core import UserError
from marketzoo import find_records, load_results
from marketzoo.records import Seating
from marketzoo.runner.lineup import drafted
from marketzoo.workers.remote import Assignment, _with_local_policies
from tests.runs.commands import PATIENCE, ROOT, marketzoo, scores, start, story
from tests.runs.players import LEMONADE

EXPERIMENT = f"""
market = "{LEMONADE}"
seeds = "0-1"
others = "random"
config.days = 6

[players]
random = "random"
paying = {{ player = "py:tests.runs.players:Doomed", options = {{ bills = "BILLS", dies_on = [1] }} }}
"""


def stories(folder):
    return {record.folder.relative_to(folder): story(record.folder) for record in find_records([folder])}


def write_experiment(folder, text):
    folder.mkdir()
    (folder / "x.toml").write_text(text.replace("BILLS", str(folder / "bills")))
    return folder / "x.toml"


@pytest.mark.parametrize("executor", ["process", "ray"])
def test_workers_give_the_serial_episodes_though_one_is_killed_part_way(tmp_path, executor):
    calm = write_experiment(tmp_path / "serial", EXPERIMENT.replace("[1]", "[]"))
    serial = scores("run", calm, "--executor", "serial", "--out", tmp_path / "serial" / "out")
    deadly = write_experiment(tmp_path / executor, EXPERIMENT)
    out = tmp_path / executor / "out"
    process = start("run", deadly, "--executor", executor, "--workers", 2, "--out", out, "--json")
    printed, complaint = process.communicate(timeout=PATIENCE)
    assert process.returncode == 0, complaint
    assert json.loads(printed) == serial
    assert stories(out) == stories(tmp_path / "serial" / "out")
    bills = Counter((tmp_path / executor / "bills").read_text().splitlines())
    assert bills == {f"{seed} {day}": 1 for seed in (0, 1) for day in range(6)} | {"died": 1}


def test_an_episode_that_kills_every_worker_does_not_sink_the_rest(tmp_path):
    text = EXPERIMENT.replace("dies_on = [1]", "dies_on = [0], always = true")
    with pytest.raises(UserError, match="paying, seed 0, failed: Its worker died 3 times"):
        marketzoo("run", write_experiment(tmp_path / "x", text), "--workers", 2, "--out", tmp_path / "out")
    assert load_results(tmp_path / "out")["status"].tolist() == ["failed", "finished", "finished", "finished"]


@pytest.mark.parametrize("workers", [1, 2])
def test_a_failed_episode_is_shown_and_finished_ones_are_not_played_again(tmp_path, workers):
    command = (
        "run",
        LEMONADE,
        "--seat",
        "py:tests.runs.players:Unlucky",
        "--seeds",
        "0-2",
        "--out",
        tmp_path,
    )
    with pytest.raises(UserError, match=r"seed 1, failed: RuntimeError: out of lemons \(players.py, line"):
        marketzoo(*command, "--workers", workers)
    results = load_results(tmp_path)
    assert results["status"].tolist() == ["finished", "failed", "finished"]
    assert results["score"].isna().tolist() == [False, True, False]

    written = {path: path.stat().st_mtime_ns for path in tmp_path.glob("seed_[02]/*")}
    with pytest.raises(UserError, match="1 of 3"):
        marketzoo(*command, "--workers", workers)
    assert written == {path: path.stat().st_mtime_ns for path in written}


def test_the_cost_limit_holds_across_workers(tmp_path):
    command = (
        "run",
        LEMONADE,
        "--seat",
        "py:tests.runs.players:Consulter",
        "--seeds",
        "0-3",
        "--out",
        tmp_path,
    )
    with pytest.raises(UserError, match="cost limit"):
        marketzoo(*command, "--workers", 2, "--max-cost", 40)
    assert load_results(tmp_path)["cost"].sum() in (40, 41)  # each worker may have one request under way


def test_a_worker_gets_a_policys_file_without_sharing_a_disk(tmp_path):
    manifest = drafted(LEMONADE, {"north": "rl:far/away.zip"}, None, {})
    local = _with_local_policies(Assignment(manifest, b"", 1, {"rl:far/away.zip": b"weights"}), tmp_path)
    assert local.players == {"north": f"rl:{tmp_path}/0.zip", "south": "passive"}
    assert (tmp_path / "0.zip").read_bytes() == b"weights"


def test_a_users_module_named_rl_or_llm_is_no_policy_and_no_model():
    for name in ("py:rl:Agent", "guarded:py:llm:Agent"):
        seating = Seating(player=name)
        assert (seating.policy_file, seating.model, len(seating.users_code)) == (None, None, 1)


def test_a_missing_extra_gives_the_command_that_installs_it(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "ray", None)
    monkeypatch.chdir(ROOT)
    with pytest.raises(UserError, match=r"pip install .*\[ray\]"):
        marketzoo("run", LEMONADE, "--executor", "ray")


def test_ray_plays_a_built_in_market_with_no_module_to_send():
    run = ("run", "swap", "--set", "people=6", "--seeds", "0-1", "--json")
    printed, complaints = start(*run, "--executor", "ray", "--workers", 1).communicate(timeout=PATIENCE)
    assert printed == marketzoo(*run, "--executor", "serial"), complaints
