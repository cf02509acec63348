"""What users stored with an earlier release still opens, and the programs of its manual still run.

`0.1.0` was written by commit 1f1e139, and `0.1.0-late` by 329018c. Never write them again.
"""

import json
import re
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

from market_core import Market, UserError, find_market
from marketzoo import find_records, load_results, run_episode
from marketzoo.cli import build_app
from marketzoo.records import Record
from marketzoo.report import write_report
from tests.llm_server import llm_server  # noqa: F401

HERE = Path(__file__).parent
RELEASES = ["0.1.0", "0.1.0-late"]
SETTINGS = {
    "coffee": {"days": 2},
    "coffee2": {"days": 2},
    "vending": {"days": 8, "machines": 2, "products": 12},
    "bazaar": {"traders": 6, "days": 2, "ticks_per_day": 5},
    "swap": {"people": 6, "laps": 8, "one_awake_in": 3, "calls_per_wake": 4},
}
PRICES = ["--option", "price_input=1", "--option", "price_output=2"]
PROGRAMS = dict(re.findall(r"^## (\w+)\n(.*?)(?=^## |\Z)", (HERE / "programs.md").read_text(), re.M | re.S))


def stored(pattern):
    paths = [
        path.relative_to(HERE) for release in RELEASES for path in sorted((HERE / release).glob(pattern))
    ]
    return pytest.mark.parametrize("path", paths, ids=str)


@pytest.fixture(autouse=True)
def _in_a_copy(tmp_path, monkeypatch):
    for release in RELEASES:
        shutil.copytree(HERE / release, tmp_path / release)
    monkeypatch.chdir(tmp_path)


def marketzoo(*arguments):
    arguments = list(map(str, arguments))
    return CliRunner().invoke(build_app(arguments[:1]), arguments, catch_exceptions=False).stdout


def options(market):
    return [word for name, value in SETTINGS[market].items() for word in ("--set", f"{name}={value}")]


@stored("**/seed_0")
def test_a_record_opens_whole(path):
    lines = [json.loads(line) for line in (path / "journal.jsonl").read_text().splitlines()]
    record, notes = Record(path), [line for line in lines if line["type"] == "note"]
    calls = [(made["tool"], made["result"]) for line in lines for made in line.get("calls", ())]
    assert [(played.call.tool, played.result) for played in record.history.calls] == calls
    assert [note.data for note in record.notes] == [note["data"] for note in notes]
    assert sum(record.outcome.costs.values()) == pytest.approx(sum(note["data"]["cost"] for note in notes))
    assert record.finished == ("stopped" not in path.parts)
    if record.finished:
        assert (
            load_results(path)["score"][0]
            == lines[-1]["scores"][record.manifest.tested[0]][record.manifest.headline]
        )


def test_old_and_new_records_are_reported_and_exported_with_no_market(monkeypatch, llm_server):  # noqa: F811
    for market, settings in SETTINGS.items():
        run_episode(market, f"new/{market}", seats={find_market(market).seat: "llm:m"}, settings=settings)
    monkeypatch.setattr(Market, "__init__", lambda *_: pytest.fail("A market was built."))
    assert write_report(find_records(["new"]), Path("report.html")) == []
    assert [each.split(". ")[0] for each in write_report(find_records(["."]), Path("report.html"))] == [
        "The tables of vending can't be had from a record of marketzoo 0.1.0"
    ]
    assert set(load_results(".")["market"]) == set(SETTINGS)
    for record in find_records(["new"]):
        shown = record.prompts(record.manifest.tested[0])
        assert shown and all(prompt.messages[0]["role"] == "system" for _, prompt in shown)


@stored("*/stopped")
def test_a_paused_run_is_left_untouched_and_its_release_is_named(path, llm_server):  # noqa: F811
    market = path.parent.name
    with (path / "seed_0/journal.jsonl").open("a") as journal:
        journal.write('{"type":"no')
    before = {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}
    for command in (
        ["run", market, "--seat", "llm:test-model", *options(market), *PRICES, "--out", path],
        ["replay", path],
        ["fork", path, "--day", 0, "--out", "fork"],
    ):
        with pytest.raises(UserError, match=r"marketzoo 0\.1\.0\. That release can finish"):
            marketzoo(*command)
    assert {file: file.read_bytes() for file in path.rglob("*") if file.is_file()} == before
    assert not llm_server.received


@stored("*/*.zip")
def test_a_policy_plays(path):
    market = path.parent.name
    record = run_episode(
        market, "a", seats={find_market(market).seat: f"rl:{path}"}, settings=SETTINGS[market]
    )
    own = [played.result["ok"] for played in record.history.calls if played.agent in record.manifest.tested]
    assert record.finished and own and (path.stem != "discrete" or sum(own) > len(own) / 2)


@stored("world.json")
def test_a_world_is_played(path):
    (played,) = json.loads(
        marketzoo("run", "vending", "--set", f"world={path}", "--set", "days=20", "--json")
    )
    assert played["scores"]["operator"]["revenue"] > 0


@stored("interviews.json")
def test_interviews_set_a_floor(path):
    (played,) = json.loads(marketzoo("run", "swap", "--set", f"interviews={path}", "--json"))
    assert len(played["scores"]) == 4


@stored("experiment.toml")
def test_an_experiment_runs(path):
    marketzoo("run", path, "--out", "a", "--workers", 1)
    assert set(load_results("a")["status"]) == {"finished"} and len(load_results("a")) >= 4


@stored("suite.toml")
def test_a_suite_scores_its_reference_1(path):
    assert json.loads(marketzoo("eval", "heuristic", "--suite", path, "--workers", 1, "--json"))["score"] == 1


@pytest.mark.parametrize("page", PROGRAMS)
def test_the_manuals_programs_run(page, llm_server):  # noqa: F811
    for folder in ("x", "coffee_free") if page in ("records", "experiments") else ():
        run_episode("coffee", f"runs/{folder}", settings={"days": 2})
    names = {}
    for program in re.findall(r"```python\n(.*?)```", PROGRAMS[page], re.DOTALL):
        exec(program.replace("learn(100_000)", "learn(1)"), names)
    assert len(names) > 2
