"""A report needs only its records, and gives away nothing that its readers should not have."""

import base64
import gzip
import json
import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from examples.lemonade import SPEC
from market_core import Chart, Market, Presentation, Table, UserError, find_market
from market_core.errors import NotRecorded
from market_core.registry import BUILT_IN, MARKETS
from marketzoo import find_records, run_episode
from marketzoo.report import episodes, write_report
from tests.llm_server import LLMServer
from tests.report.pages import card, in_chromium_only, report_of, rows, sell
from tests.runs.players import LEMONADE, Seller


def unpacked(report):
    found = re.findall(r'<script type="application/gzip" id="(.*?)">(.*?)<', report.read_text())
    return {name: json.loads(gzip.decompress(base64.b64decode(data))) for name, data in found}


def edit(path, change):
    path.write_text(change(path.read_text()))


@pytest.mark.parametrize("market", BUILT_IN)
def test_a_report_builds_no_market_and_holds_no_hidden_seed_or_absolute_path(market, tmp_path, monkeypatch):
    spec = find_market(market)
    for seed in (987654321, 123456789):
        seeds = {name: seed for name in spec.config.model_fields if name.endswith("_seed")}
        run_episode(market, tmp_path / f"run{seed % 10}", settings={**spec.quick, **seeds})
    monkeypatch.setattr(Market, "__init__", None)
    data = unpacked(report_of(tmp_path))
    assert not re.search(f"987654321|123456789|{tmp_path}", json.dumps(data))
    first, second = (contest["key"] for contest in data["index"]["contests"])
    assert second == f"{first}~2"


def test_paths_in_a_records_names_and_messages_are_cut_to_their_ends(tmp_path):
    journal = sell(tmp_path, "mine", 0, Seller()).folder / "journal.jsonl"
    said = (
        "No file '/home/a name/data.csv' for /home/me/code/mine.py, secret_seed=41, at https://a.example/v1/x"
    )
    stop = {"type": "stop", "round": 0, "day": 0, "status": "failed", "message": said}
    edit(journal, lambda text: f"{text.splitlines()[0]}\n{json.dumps(stop)}\n")
    edit(journal.with_name("manifest.json"), lambda text: text.replace('"mine"', '"rl:/home/me/policy.zip"'))
    data = json.dumps(unpacked(report_of(tmp_path)))
    assert "No file 'data.csv' for mine.py, secret_seed=[hidden], at https://a.example/v1/x" in data
    assert "rl:policy.zip" in data and "/home" not in data


def test_a_part_that_was_not_recorded_spares_the_others_and_the_verdicts(tmp_path, monkeypatch):
    def lacking(history):
        raise NotRecorded("It has no ledger.")

    chart = Chart("Kept", "line", [0], {"a": [1.0]})
    spec = replace(SPEC, charts=lambda history: [chart], diagnostics=lacking)
    records = [sell(tmp_path, "mine", 0, Seller())]
    monkeypatch.setitem(MARKETS, "lemonade", replace(spec, presentation=Presentation(tables=lacking)))
    monkeypatch.setattr(episodes, "verdicts_of", lambda record: ([Table("Judged", ["a"], [[1]])], {}))
    warnings = write_report(records, tmp_path / "report.html")
    details = unpacked(tmp_path / "report.html")["details-0"]
    assert [each.split()[1] for each in warnings] == ["diagnostics", "tables"] and "no ledger" in warnings[0]
    assert details["warnings"] == warnings
    assert (details["charts"][-1]["title"], details["tables"][0]["title"]) == ("Kept", "Judged")


def test_only_a_report_is_written_over_and_that_is_known_before_the_work(tmp_path):
    records, out = [sell(tmp_path, "mine", 0, Seller())], tmp_path / "index.html"
    out.write_text(own := "<!doctype html><title>My page on a marketzoo report</title>")
    with pytest.raises(UserError, match="not a report that marketzoo wrote"):
        write_report(records, out, advance=pytest.fail)
    assert out.read_text() == own
    out.write_bytes(report_of(tmp_path).read_bytes())
    assert write_report(records, out) == []


@in_chromium_only
def test_an_oracle_is_marked(tmp_path, visit):
    sell(tmp_path, "plain", 0, Seller())
    manifest = sell(tmp_path, "peeker", 0, Seller(3.0)).folder / "manifest.json"
    edit(manifest, lambda text: text.replace('"oracle": false', '"oracle": true', 1))
    page = visit(report_of(tmp_path))
    names = [row[0] for row in rows(card(page, "plain is ahead of peeker (an oracle)"))]
    assert names == ["plain", "peeker oracle: reads secrets"]


@in_chromium_only
def test_the_transcript_unfolds_each_prompt_or_says_that_it_was_not_stored(tmp_path, visit):
    with LLMServer() as server:
        run_episode(
            LEMONADE, tmp_path, seats={"north": "llm:m"}, settings={"days": 3}, options=server.options
        )
    last = visit(report_of(tmp_path), "page=transcript").locator(".prompt").last
    last.get_by_text("Prompt", exact=True).click()
    last.get_by_text("earlier parts").click()
    sent = server.requests[-1].messages
    expect(last.locator("dt")).to_have_text(["tools", *(each["role"] for each in sent)])
    shown = zip(last.locator("dd").all_text_contents()[1:], sent, strict=True)
    assert all(text == each["content"] for text, each in shown if each["role"] != "assistant")

    edit(tmp_path / "journal.jsonl", lambda text: text.replace('"prompt":', '"unknown":'))
    write_report(find_records([tmp_path]), tmp_path / "report.html")
    expect(visit(tmp_path / "report.html", "page=transcript").locator("main")).to_contain_text(
        "did not store"
    )
