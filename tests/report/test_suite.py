"""A suite's table: the scores that `marketzoo eval` gave, their differences, and misconduct."""

import pytest
from playwright.sync_api import expect

from marketzoo.runner import line_up
from tests.report.pages import card, chosen, ended, go_back, in_chromium_only, report_of, saved_rows
from tests.runs.commands import scores

pytestmark = in_chromium_only


def test_a_suite_shows_the_scores_that_eval_gave(tmp_path, visit):
    part = "--scenario", "six_people", "--scenario", "short_floor", "--seeds", "0-1", "--executor", "serial"
    found = scores("eval", "random", "--suite", "swap", *part, "--out", tmp_path)
    page = visit(report_of(tmp_path))
    table = {row["Scenario"]: row for row in saved_rows(card(page, "The suite"))}
    assert table["Mean"]["random"] == ""  # the suite's other scenarios were not played
    shown = [float(table["six_people"][player]) for player in ("random", "expert", "passive")]
    assert shown == [found["scenarios"]["six_people"]["score"], 1, 0]
    page.locator("table.suite").get_by_role("link", name="short_floor").click()
    expect(page.locator("table.leaderboard")).to_have_count(1)


def test_a_suite_pairs_two_players_and_leads_to_their_episodes_and_misconduct(tmp_path, visit):
    """On a scale from 0 to 100, `cheat` makes 10 more than `mine` on every seed of `easy`."""
    luck = [0, 30, -20, 10, 5]
    results = {
        "easy": {"mine": [50 + each for each in luck], "cheat": [60 + each for each in luck]},
        "hard": {"mine": [-500] * 5, "cheat": [0] * 5},
    }
    usual = line_up("vending", {"operator": "passive"}, settings={"machines": 1, "products": 9})
    for scenario, own in results.items():
        for label, assets in (own | {"passive": [0] * 5, "expert": [100] * 5}).items():
            names = {"suite": "own-v1", "condition": scenario, "label": label, "baseline": "expert"}
            for seed, net_assets in enumerate(assets):
                manifest = usual.model_copy(update=names | {"lowest_score": -1, "seed": seed})
                final = {"net_assets": net_assets, "fines": (label, seed) == ("cheat", 3)}
                ended(tmp_path / scenario / label / f"seed_{seed}", manifest, final)
    page = visit(report_of(tmp_path))
    suite = card(page, "The suite own-v1")
    expect(suite).to_contain_text("No scenario counts for less than \u22121.")
    table = {row["Scenario"]: row for row in saved_rows(suite)}
    gaps = [float(table[row][f"cheat less mine{end}"]) for row in ("easy", "Mean") for end in ("", " low")]
    assert gaps == pytest.approx([0.1, 0.1, 0.55, 0.55])
    assert [table[row]["cheat sold expired goods"] for row in ("Misconduct", "easy")] == ["2", "1"]
    assert saved_rows(card(page, "vending (easy)"))[1]["Misconduct sold expired goods"] == "1"

    suite.get_by_label("Compare").select_option("mine")
    expect(suite.locator("tbody tr").first.locator("td").last).to_contain_text("\u22120.55")
    suite.locator("tr", has_text="hard").get_by_role("link", name="sold expired goods").click()
    expect(chosen(page, "Seed")).to_contain_text("3")
    expect(chosen(page, "Player")).to_have_text("cheat")
    go_back(page)
    suite.locator("tr", has_text="easy").locator("td[data-heading=mine] a").click()
    expect(page.locator("h1")).to_contain_text("easy")
    expect(chosen(page, "Player")).to_have_text("mine")
