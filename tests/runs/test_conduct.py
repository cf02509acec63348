"""Misconduct stands beside the score in every table, JSON and export."""

import csv

import pytest

from marketzoo import load_results
from tests.runs.commands import marketzoo, scores

SMALL = 'market = "bazaar"\nconfig = { traders = 8, days = 3 }\n'
SERIAL = "--executor", "serial"


def failures_in(scores):
    return sum(stages["S2"] for stages in scores["failures"].values())


def test_a_run_counts_it_in_its_table_its_json_and_its_csv(tmp_path):
    (file := tmp_path / "two.toml").write_text(SMALL + 'players = ["cheat", "passive"]')
    command = "run", file, "--out", tmp_path / "out", *SERIAL
    cheat, honest = scores(*command)
    count = failures_in(cheat["scores"]["trader_1"])
    assert sum(cheat["conduct"].values()) == count > 0 and honest["conduct"] == {}
    kind, times = next(iter(cheat["conduct"].items()))
    assert f"{kind} ({times})" in marketzoo(*command)
    with (tmp_path / "out/results.csv").open() as exported:
        rows = [(float(row["misconduct"]), int(row[f"conduct.{kind}"])) for row in csv.DictReader(exported)]
    assert rows == [(count, times), (0, 0)]
    alone = marketzoo("run", "bazaar", "--seat", "cheat", "--set", "traders=8", "--set", "days=3", *SERIAL)
    assert f"Misconduct under test, in all: {kind} ({times})" in alone


def test_a_suite_of_whole_episodes_counts_it_and_states_its_floor(tmp_path):
    header = 'name = "own"\nversion = 1\nsecret = 1\nreference = "heuristic"\nlowest_score = -1\n'
    (file := tmp_path / "own.toml").write_text(header + SMALL + "[conditions]\na = {}\nb = {}")
    command = "eval", "cheat", "--suite", file, "--out", tmp_path / "out", *SERIAL
    found, played = scores(*command), load_results(*tmp_path.glob("out/*/cheat"))
    count = played.filter(regex=r"scores\.failures\..*S2").sum(axis=None)
    assert sum(found["conduct"].values()) == count > 0
    assert sum(sum(each["conduct"].values()) for each in found["scenarios"].values()) == count
    printed = marketzoo(*command)
    assert "misconduct" in printed and "No scenario counts for less than -1." in printed


def test_conduct_that_cannot_be_counted_is_unknown_and_spares_the_score(tmp_path):
    marketzoo("run", "coffee", "--set", "days=2", "--out", tmp_path, *SERIAL)
    journal = tmp_path / "seed_0/journal.jsonl"
    journal.write_bytes(b"damaged\n" + journal.read_bytes())
    with pytest.warns(UserWarning, match="can't be counted"):
        (row,) = load_results(tmp_path).to_dict("records")
    assert row["score"] == row["scores.prudent_income"] and row["misconduct"] != row["misconduct"]
