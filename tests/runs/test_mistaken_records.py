"""One episode's record is never taken for another's, and damage is named where it is."""

import json
import shutil
from pathlib import Path

import pytest

from market_core import UserError
from marketzoo import find_records, load_results, replay_episode, run_episode
from marketzoo.report import write_report
from tests.llm_server import llm_server  # noqa: F401
from tests.runs.commands import marketzoo
from tests.runs.players import LEMONADE


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(*arguments, out="a"):
    return marketzoo("run", LEMONADE, "--set", "days=5", "--executor", "serial", "--out", out, *arguments)


def edit_manifest(folder, change):
    path = Path(folder, "manifest.json")
    manifest = json.loads(path.read_text())
    change(manifest)
    path.write_text(json.dumps(manifest))


def test_a_journal_with_no_manifest_is_not_adopted():
    run("--seeds", "0-1")
    Path("a/seed_0/manifest.json").unlink()
    journal = Path("a/seed_0/journal.jsonl").read_bytes()
    with pytest.raises(UserError, match=r"seed_0 has no manifest\.json"):
        run("--seat", "passive")
    with pytest.raises(UserError, match=r"seed_0 has no manifest\.json"):
        run_episode(LEMONADE, "a/seed_0", others="passive")
    with pytest.warns(UserWarning, match="seed_0 is left out"):
        assert load_results("a")["seed"].tolist() == [1]
    assert Path("a/seed_0/journal.jsonl").read_bytes() == journal


def test_a_copy_of_one_seed_is_not_taken_for_another():
    run()
    shutil.copytree("a/seed_0", "a/seed_1")
    with pytest.raises(UserError, match="holds the episode of seed 0, not 1"):
        run("--seeds", "0-1")
    with pytest.warns(UserWarning, match="seed_1 is left out: it is a copy"):
        assert len(find_records(["a"])) == 1
    edit_manifest("a/seed_1", lambda manifest: manifest.update(seed=1))
    with pytest.raises(UserError, match="of another episode"):
        run("--seeds", "0-1")


@pytest.mark.parametrize("other", [["--seat", "random"], ["--set", "days=6"], ["--seeds", "3"]])
def test_another_episodes_journal_gives_no_score(other):
    run()
    run(*other, out="b")
    shutil.copy(next(Path("b").glob("*/journal.jsonl")), "a/seed_0")
    for read in (run, lambda: load_results("a")):
        with pytest.raises(UserError, match="of another episode"):
            read()


@pytest.mark.parametrize(
    ("sound", "damaged"),
    [
        ('"tool"', '"tooX"'),
        ('"ok"', '"oX"'),
        ('"agent":"north"', '"agent":"nortX"'),
        ('"ok":true', '"ok":false'),
        ('"day":2', '"day":"2"'),
        ('"calls":[', '"calls":[7,'),
    ],
)
def test_damage_inside_a_line_is_named_by_every_reader(sound, damaged):
    run()
    journal = Path("a/seed_0/journal.jsonl")
    lines = journal.read_text().splitlines(keepends=True)[:-1]
    assert sound in lines[5]
    journal.write_text("".join([*lines[:5], lines[5].replace(sound, damaged), *lines[6:]]))
    readers = (
        run,
        lambda: replay_episode("a/seed_0"),
        lambda: write_report(find_records(["a"]), Path("r.html")),
    )
    for read in readers:
        with pytest.raises(UserError, match=r"Line 6 of .* is damaged"):
            read()


def test_a_damaged_reply_is_placed(llm_server):  # noqa: F811
    run("--seat", "llm:test-model")
    journal = Path("a/seed_0/journal.jsonl")
    unfinished = journal.read_text().splitlines(keepends=True)[:-1]
    journal.write_text("".join(unfinished).replace('"name"', '"namX"', 1))
    with pytest.raises(UserError, match="On day 0, round 0, the journal's reply is damaged"):
        run("--seat", "llm:test-model")
