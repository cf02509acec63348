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
    rows = page.locator("table.suite tbody tr")
    expect(rows.first.locator("td")).to_have_text(["–"] * 3)  # the suite's other scenarios were not played
    shown = [
        float(each.get_attribute("value"))
        for each in rows.filter(has_text="six_people").locator("b data").all()
    ]
    assert sorted(shown) == sorted([found["scenarios"]["six_people"]["score"], 1, 0])
    page.locator("table.suite").get_by_role("link", name="short_floor").click()
    expect(page.locator("table.leaderboard")).to_have_count(1)
