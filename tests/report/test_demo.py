"""The demo, cut down to short episodes."""

import re
from dataclasses import replace

import pytest
from typer.testing import CliRunner

from market_core import UserError, find_market
from market_core.registry import BUILT_IN
from marketzoo import find_records, run_episode
from marketzoo.cli import build_app
from marketzoo.cli import demo as command
from marketzoo.cli.showcases import all_showcases, play
from tests.report.pages import in_chromium_only

SHOWCASES = list(all_showcases().values())
SHORT = [replace(each, seeds=3, recorded=1, settings=find_market(each.market).quick) for each in SHOWCASES]


def demo(*arguments):
    return CliRunner().invoke(build_app(("demo",)), ["demo", *arguments], catch_exceptions=False).stdout


@pytest.fixture(autouse=True)
def short_demo(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(command, "all_showcases", lambda: {each.market: each for each in SHORT})


@in_chromium_only
def test_it_ends_with_a_table_for_each_market_and_a_report_and_can_be_run_again(tmp_path, visit):
    printed, report = demo(), tmp_path / "runs/demo/report.html"
    assert sorted(re.findall(r"^(\w+): .* over 3 seeds", printed, re.MULTILINE)) == sorted(BUILT_IN)
    assert re.search(r"^ *cheat .*[a-z] \(\d+\)", printed, re.MULTILINE)  # its misconduct
    assert printed.rstrip().endswith(str(report))
    page = visit(report)
    assert page.locator("#contests a").all_inner_texts() == ["All", *BUILT_IN]
    assert page.locator(".leaderboard tbody tr").count() == sum(len(each.players) for each in SHOWCASES)
    table = demo("swap").partition("Brackets")[0]
    assert table.startswith("swap") and table in printed


def test_recorded_and_compiled_seeds_agree_with_plain_runs(tmp_path):
    coffee = SHORT[0]
    runs = [
        run_episode("coffee", tmp_path / str(seed), seed=seed, settings=coffee.settings) for seed in range(3)
    ]
    assert play(coffee, "heuristic", tmp_path) == {"prudent_income": [run.score("roaster_A") for run in runs]}


def test_it_replaces_an_earlier_demo_but_no_other_run(tmp_path):
    swap = SHORT[-1]
    play(replace(swap, settings=swap.settings | {"people": 5}), "passive", tmp_path)
    play(swap, "passive", tmp_path)
    assert find_records([tmp_path])[0].manifest.config["people"] == swap.settings["people"]
    (folder,) = swap.folders("heuristic", tmp_path)
    run_episode("swap", folder, others="random", settings=swap.settings)
    with pytest.raises(UserError, match="holds a run with another config"):
        play(swap, "heuristic", tmp_path)


def test_a_misspelt_market_is_named():
    with pytest.raises(UserError, match="Did you mean 'coffee'"):
        demo("cofee")
