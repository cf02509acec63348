"""An arena's page: the figures that `marketzoo arena` gave, and the way to each player's transcript."""

from playwright.sync_api import expect

from tests.report.pages import card, chosen, in_chromium_only, open_tab, report_of, saved_rows
from tests.runs.commands import scores
from tests.runs.players import LEMONADE

pytestmark = in_chromium_only


def test_an_arena_shows_its_ratings_and_a_margin_leads_to_the_two_players_episode(tmp_path, visit):
    players = (
        f"{label}=py:tests.runs.players:{name}" for label, name in [("a", "Seller"), ("b", "Consulter")]
    )
    where = "--market", LEMONADE, "--set", "days=2", "--seeds", "0-1", "--workers", 1, "--out", tmp_path
    found = scores("arena", *players, "--option", "a.price=0.3", *where)["ratings"]
    page = visit(report_of(tmp_path))
    rows = {row["Player"]: row for row in saved_rows(card(page, "is rated highest"))}
    assert [*rows] == [*found] == ["b", "a", "passive"]
    assert [float(rows["b"][name]) for name in ("Rating ($)", "Cost an episode ($)")] == [
        found["b"]["rating"],
        2,
    ]
    margins = card(page, "Head to head", exact=True)
    assert float(saved_rows(margins)[1]["b ($)"]) == found["a"]["margins"]["b"]["value"]

    margins.locator("tbody tr").nth(1).get_by_role("link").first.click()
    expect(chosen(page, "Beside")).to_have_text("b")
    open_tab(page, "Transcript")
    expect(chosen(page, "Seed")).to_contain_text("0 as north, against b")
    expect(page.locator(".events")).to_contain_text("0.3")
    expect(page.locator(".events")).not_to_contain_text("south")
