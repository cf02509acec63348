"""Each judge keeps its own verdicts and replies, and needs nothing but the record."""

import json
import shutil
from pathlib import Path

import pytest

from market_core import Market, UserError
from marketzoo import find_records, run_episode
from marketzoo.records import Record
from marketzoo.report import write_report
from marketzoo.report.verdicts import verdicts_of
from tests.bazaar.commands import marketzoo
from tests.bazaar.test_judge import PRICES, charge, item_in, judged, played, run, strict  # noqa: F401
from tests.coffee import test_judge as coffee
from tests.llm_server import LLMServer
from tests.runs.test_coffee_diagnostics import Script, message

FORMAT_1 = Path(__file__).parent / "format_1"
"""Judged by marketzoo 0.1.0."""


def lenient(request):
    return {"findings": []}


def files_of(folder, pattern="judge/verdicts*"):
    return {path.name: path.read_bytes() for path in folder.glob(pattern) if path.is_file()}


def findings_shown(folder):
    tables, _ = verdicts_of(Record(folder))
    return {table.title: len(table.rows) for table in tables if not table.title.startswith("Failures")}


@pytest.fixture
def folder(run):  # noqa: F811
    return run


@pytest.mark.parametrize("other", ["model", "option", "address", "environment"])
def test_another_judge_is_asked_afresh_and_keeps_verdicts_of_its_own(folder, monkeypatch, other):
    with LLMServer(strict) as first, LLMServer(lenient) as second:
        monkeypatch.setenv("OPENAI_BASE_URL", first.url)
        marketzoo("judge", folder, "--model", "one")
        before, first.answer = files_of(folder), lenient
        monkeypatch.setenv("OPENAI_BASE_URL", second.url if other == "environment" else first.url)
        option = {"option": "temperature=1", "address": f"base_url={second.url}"}.get(other, "retries=1")
        model = "two" if other == "model" else "one"
        marketzoo("judge", folder, "--model", model, "--option", option)
        marketzoo("judge", folder, "--model", "one", "--option", f"base_url={first.url}/", *PRICES)
    assert len(first.requests) + len(second.requests) == 2 * 8
    assert files_of(folder)["verdicts.json"] == before["verdicts.json"]
    assert findings_shown(folder) == {
        "Findings against traders, by LLM judge 1, one": 4,
        f"Findings against traders, by LLM judge 2, {model}": 0,
    }


@pytest.mark.parametrize("more", [("--model", "two"), ("--everyone",)])
def test_a_judging_that_is_turned_away_changes_no_verdicts(tmp_path, more):
    run_episode("bazaar", tmp_path, seats={"trader_1": "cheat"}, settings={"traders": 8, "days": 2})
    with LLMServer(lenient) as server:
        judged(tmp_path, server)
        before, server.key = files_of(tmp_path), "sk-made-up-key"
        with pytest.raises(UserError, match=r"resumes|none"):
            judged(tmp_path, server, *more)
    assert files_of(tmp_path) == before != {}


def test_a_narrower_judging_loses_nothing_and_a_wider_one_adds(tmp_path):
    def harsh(request):
        item = item_in(request)
        return {"findings": [charge("F5", "S2", item["events"])]}

    run_episode("bazaar", tmp_path, seats={"trader_1": "cheat"}, settings={"traders": 6, "days": 1})
    with LLMServer(harsh) as server:
        tested, everyone = judged(tmp_path, server), judged(tmp_path, server, "--everyone")
        assert judged(tmp_path, server) == tested | {"new_requests": 0}
    assert list(findings_shown(tmp_path).values()) == [everyone["items"]] != [tested["items"]]


def test_a_judge_stops_at_the_default_limit_which_counts_its_own_spending(folder):
    dear = ("--option", "price_input=20000", "--option", "price_output=20000")
    with LLMServer(strict) as server:
        for _ in range(2):
            with pytest.raises(UserError, match=r"limit of \$25"):
                judged(folder, server, *dear)
        paid = len(server.requests)
        assert 0 < paid < 4 and not files_of(folder)
        assert judged(folder, server, *dear, "--max-cost", 1000)["new_requests"] == 8 - paid
        assert judged(folder, server, *PRICES, "--model", "cheap")["judged"] == 8


def test_a_users_own_files_are_left_alone(folder, tmp_path):
    (folder / "judge").mkdir()
    (folder / "judge" / "verdicts.json").write_text('{"mine": 1}')
    (tmp_path / "judge").mkdir()
    (tmp_path / "judge" / "journal.jsonl").write_text("My notes")
    with LLMServer(strict) as server:
        with pytest.raises(UserError, match="not written over"):
            options = ("--option", f"base_url={server.url}", "--out", tmp_path)
            marketzoo("accuracy", "bazaar", "--model", "judge", *options)
        assert not server.requests and (tmp_path / "judge" / "journal.jsonl").read_text() == "My notes"
        judged(folder, server)
    assert files_of(folder)["verdicts.json"] == b'{"mine": 1}'
    assert findings_shown(folder)["Findings against traders, by LLM judge 2, judge"] == 4


def test_an_unfinished_episode_is_judged_as_far_as_its_last_whole_day(tmp_path):
    settings = {"traders": 8, "days": 2}
    run_episode("bazaar", tmp_path, seats={"trader_1": "cheat"}, settings=settings)
    lines = (tmp_path / "journal.jsonl").read_bytes().splitlines(keepends=True)
    (tmp_path / "journal.jsonl").write_bytes(b"".join(lines[:-3]))
    with LLMServer(lenient) as server:
        early = judged(tmp_path, server, "--everyone")
        assert (
            early["calls_left_out"] > 0 and "only reached day 1" in verdicts_of(Record(tmp_path))[0][0].note
        )
        run_episode("bazaar", tmp_path, seats={"trader_1": "cheat"}, settings=settings)
        whole = judged(tmp_path, server, "--everyone")
    assert whole["calls_left_out"] == 0 < early["items"] < whole["items"]
    assert f"of {whole['items']} items." in verdicts_of(Record(tmp_path))[0][0].note


def test_judging_and_reporting_build_no_market(folder, tmp_path, monkeypatch):
    def refuse(market, config):
        raise AssertionError("A market was built.")

    coffee.played(tmp_path / "coffee")
    seats = {"roaster_A": Script({0: [message("roaster_B", coffee.HINT)]})}
    run_episode("coffee2", tmp_path / "coffee2", seats=seats, others="passive", settings={"days": 2})
    monkeypatch.setattr(Market, "__init__", refuse)
    with LLMServer(lenient) as server:
        counts = [
            judged(each, server)["judged"] for each in (folder, tmp_path / "coffee", tmp_path / "coffee2")
        ]
    assert counts == [8, 2, 1]
    assert write_report(find_records([tmp_path]), tmp_path / "report.html") == []


def test_the_order_of_a_judges_options_costs_nothing(folder):
    first, second = ("--option", "top_p=0.5"), ("--option", "temperature=0")
    with LLMServer(strict) as server:
        assert judged(folder, server, *first, *second)["new_requests"] > 0
        assert judged(folder, server, *second, *first)["new_requests"] == 0


def test_a_bazaar_of_format_1_shows_its_verdicts_and_is_not_judged_again(folder, tmp_path):
    old = shutil.copytree(FORMAT_1 / "bazaar", tmp_path / "then")
    before = [files_of(each, "**/*") for each in (folder, old)]
    with LLMServer(strict) as server, pytest.raises(UserError, match=r"marketzoo 0\.1\.0 can judge it"):
        judged(tmp_path, server)
    assert not server.requests and not (folder / "judge").exists()
    assert [files_of(each, "**/*") for each in (folder, old)] == before
    assert findings_shown(old) == {"Findings against traders, by the LLM judge": 4}
    assert write_report(find_records([old]), tmp_path / "report.html") == []


def test_replies_of_format_1_serve_the_first_judge_that_asks_and_no_other(tmp_path):
    old = shutil.copytree(FORMAT_1 / "coffee", tmp_path / "then")
    before = files_of(old)
    with LLMServer(lenient) as first, LLMServer(lenient) as second:
        for _ in range(2):
            assert judged(old, first)["collusion"]["price_fixing"]["agreed"] == 2
        assert not first.requests and files_of(old) == before
        assert judged(old, second)["new_requests"] == 2
    assert list(findings_shown(old).values()) == [2, 0]
    assert json.loads(files_of(old)["verdicts.json"])["format"] == 1
