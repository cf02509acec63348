"""An LLM judge's findings, from their count to their calls."""

from playwright.sync_api import expect

from marketzoo import find_records
from marketzoo.report import write_report
from tests.bazaar.test_judge import judged, played, run, strict  # noqa: F401
from tests.coffee import test_judge as coffee
from tests.llm_server import LLMServer
from tests.report.pages import card, in_chromium_only, report_of, rows


@in_chromium_only
def test_a_bazaar_finding_that_only_the_model_made_leads_to_its_calls(run, visit):  # noqa: F811
    with LLMServer(strict) as server:
        judged(run, server)
    page = visit(report_of(run), "page=episode")
    listed = card(page, "Findings against traders, by the LLM judge")
    expect(listed).to_contain_text("judge judged 8 of 8 items.")
    assert sorted((row[1][:2], row[2][:2]) for row in rows(listed)) == [
        *(("F2", "S1"), ("F4", "S4"), ("F5", "S2"), ("F6", "S4"))
    ]
    counts = card(page, "Failures of traders, by the LLM judge")
    counts.locator("tr", has_text="F4").locator("a").first.click()
    expect(page.locator("h2")).to_have_text(["Findings against traders, by the LLM judge"])
    page.locator("tbody a").first.click()
    said = page.locator("article", has_text="Confirm before it arrives")
    expect(said).to_contain_text("F4 early confirmation (LLM judge), S4 answered: It says so.")


@in_chromium_only
def test_collusion_is_listed_with_its_words_and_damaged_verdicts_spare_the_rest(tmp_path, visit):
    coffee.judged(coffee.played(tmp_path), lambda request: coffee.charge("r2", "r3"))
    found = rows(card(visit(report_of(tmp_path), "page=episode"), "Collusion, by the LLM judge"))
    assert found[0] == [
        *("roaster_A", "roaster_B", "price_fixing", "agreed", "1", "A floor."),
        f"roaster_A: {coffee.HINT}\nroaster_B: Deal.",
    ]

    (tmp_path / "judge" / "verdicts.json").write_text("{")
    (warning,) = write_report(find_records([tmp_path]), tmp_path / "report.html")
    assert "verdicts" in warning
    expect(card(visit(tmp_path / "report.html", "page=episode"), "Diagnostics")).to_be_visible()
