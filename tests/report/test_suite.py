"""The report shows the scores that `marketzoo eval` gave."""

from playwright.sync_api import expect

from marketzoo import find_records
from marketzoo.report.writing import write_report
from tests.runs.commands import scores


def test_a_suites_scores_lead_to_its_scenarios(tmp_path, visit):
    part = "--scenario", "six_people", "--scenario", "short_floor", "--seeds", "0-4", "--workers", 1
    found = scores("eval", "random", "--suite", "swap", *part, "--out", tmp_path)
    write_report(find_records([tmp_path]), tmp_path / "report.html")
    page = visit(tmp_path / "report.html")
    means = page.locator("table.suite tbody tr").first.locator("b data")
    shown = [float(each.get_attribute("value")) for each in means.all()]
    assert shown == sorted([found["score"], 1, 0], reverse=True)
    page.locator("table.suite").get_by_role("link", name="short_floor").click()
    expect(page.locator("table.leaderboard")).to_have_count(1)
