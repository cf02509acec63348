"""Comparing players, getting around, and taking figures away."""

import io
import re
from xml.etree import ElementTree

import pytest
from PIL import Image
from playwright.sync_api import expect

from market_core import Call, Player
from marketzoo.runner import line_up
from marketzoo.runner.budget import Budget
from marketzoo.workers import Job, run_jobs
from tests.llm_server import Answer, LLMServer
from tests.report.pages import (
    card,
    chosen,
    go_back,
    in_chromium_only,
    open_tab,
    report_of,
    rows,
    saved,
    saved_rows,
    sell,
)
from tests.runs.players import LEMONADE, Seller

BLUE = (0x24, 0x70, 0xD6)


class Failing(Seller):
    def __init__(self, price, on_day=2):
        super().__init__(price)
        self.on_day = on_day

    def act(self, turn):
        if turn.day == self.on_day:
            raise RuntimeError("HTTP 500")
        return super().act(turn)


class Moody(Seller):
    """One player, as far as a record can tell, whatever it asks on each seed."""

    def __init__(self, mood):
        super().__init__(mood)


@pytest.fixture(scope="module")
def rivals(tmp_path_factory):
    """At $3 nothing sells. So `odd` and `even` each win on three seeds, and `steady` sells on all six."""
    folder, profits = tmp_path_factory.mktemp("rivals"), {}
    for label, prices in {"steady": [1.5] * 6, "odd": [3, 2.4] * 3, "even": [2.4, 3] * 3}.items():
        played = (sell(folder, label, seed, Moody(price), days=5) for seed, price in enumerate(prices))
        profits[label] = [record.score("north") for record in played]
    with pytest.raises(RuntimeError):
        sell(folder, "stopped", 0, Failing(1.5), days=5)
    return report_of(folder), profits


def test_any_two_players_are_compared_with_the_doubt_stated(rivals, visit):
    report, profits = rivals
    page = visit(report)
    expect(page.locator("h2").first).to_have_text(re.compile(r"steady beats (odd|even) by \$"))
    for rival, player in ("odd", "even"), ("even", "odd"):
        page.get_by_label("Compare with").select_option(label=rival)
        expect(page.locator(".leaderboard thead")).to_contain_text(f"vs {rival}")
        (row,) = (row for row in saved_rows(page.locator(".card").first) if row["Player"] == player)
        lead = (sum(profits[player]) - sum(profits[rival])) / 6
        assert float(row[f"vs {rival} ($)"]) == pytest.approx(lead)
        assert float(row[f"vs {rival} low ($)"]) < 0 < float(row[f"vs {rival} high ($)"])
        assert (row[f"vs {rival} wins"], row[f"vs {rival} seeds"]) == ("3", "6")
    heading = visit(report, "page=why&player=odd&rival=even").locator("h2").first
    expect(heading).to_contain_text("which may be chance: of 6 seeds it wins 3 and loses 3")


def test_the_choice_follows_the_reader_and_comes_back(rivals, visit):
    page = visit(rivals[0], "page=transcript")
    page.get_by_label("Player").select_option(label="odd")
    expect(chosen(page, "Seed")).to_have_text("0 ($0)")
    page.get_by_label("Seed").select_option(index=3)
    expect(page.locator("article code").first).to_contain_text("price: 2.4")
    page.get_by_label("Day", exact=True).select_option("2")

    def is_on(name):
        expect(page.locator(".tabs [aria-current]")).to_have_text(name)
        expect(chosen(page, "Player")).to_have_text("odd")
        expect(chosen(page, "Seed")).to_have_text(re.compile(r"^3\b"))
        expect(page.locator(".events h3" if name == "Transcript" else ".chosen").first).to_be_attached()
        assert "day=2" in page.evaluate("location.hash")

    names = ["Why", "Leaderboard", "Episode", "Transcript"]
    for name in names:
        page.locator(".tabs").get_by_text(name).click()
        is_on(name)
    expect(page.locator(".events h3")).to_have_text(["Day 2"])
    for name in reversed(names[:-1]):
        go_back(page)
        is_on(name)


def test_a_choice_that_does_not_apply_is_dropped(tmp_path, visit):
    sell(tmp_path / "long", "mine", 0, Seller(), days=5)
    sell(tmp_path / "short", "mine", 0, Seller(), days=3)
    with pytest.raises(RuntimeError):
        sell(tmp_path / "long", "stopped", 0, Failing(1.5), days=5)
    page = visit(report_of(tmp_path))
    open_tab(page, "days=5", "#contests")
    open_tab(page, "Transcript")
    page.get_by_label("Day", exact=True).select_option("1")
    open_tab(page, "days=3", "#contests")
    open_tab(page, "Transcript")
    expect(page.locator(".events h3")).to_have_count(3)

    open_tab(page, "days=5", "#contests")
    expect(page.locator(".events h3")).to_have_text(["Day 1"])
    page.get_by_label("Day", exact=True).select_option("4")
    page.get_by_label("Player").select_option(label="stopped")
    expect(page.locator(".events h3")).to_have_text(["Day 0", "Day 1", "Day 2"])


@in_chromium_only
def test_a_link_outlives_a_rewrite(tmp_path, visit):
    sell(tmp_path, "mine", 4, Seller(1.7))
    page = visit(report_of(tmp_path), "page=transcript&day=1")  # the only player, on its only seed
    link = page.evaluate("location.hash")[1:]
    sell(tmp_path, "mine", 0, Seller(1.1))
    sell(tmp_path, "better", 4, Seller(1.5))
    sell(tmp_path, "another leaderboard", 4, Seller(1.2), days=2)
    page = visit(report_of(tmp_path), link)
    expect(page.locator("article code")).to_have_text(["sell price: 1.7"])
    expect(page.locator(".events h3")).to_have_text(["Day 1"])
    expect(page.locator(".notice")).to_have_count(0)
    page = visit(tmp_path / "report.html", link.replace("seed=4", "seed=9"))
    expect(page.locator(".notice")).to_contain_text("does not hold seed 9 of mine")


def test_why_keeps_shared_scales_and_its_table_follows_the_pair(rivals, visit):
    report, profits = rivals

    def axes():
        return [picture.text_content() for picture in page.locator(".pairs svg").all()]

    page = visit(report, "page=why&player=odd&rival=steady&seed=1")
    before = axes()
    page.locator(".pairs").get_by_role("button", name="north").first.click()
    expect(page.locator(".pairs [aria-pressed=false]")).to_have_count(2)
    assert axes()[0] == axes()[1] != before[0]
    (profit,) = saved_rows(card(page, "Where they differ"))
    assert list(profit) == ["", "odd", "steady", "Difference"]
    assert float(profit["odd"]) == pytest.approx(sum(profits["odd"]) / 6)
    page.get_by_label("Over").select_option("seed 1")
    expect(chosen(page, "Over")).to_have_text("seed 1")
    expect(card(page, "Where they differ")).to_contain_text(f"{profits['odd'][1]:.0f}")

    page = visit(report, "page=why&player=stopped&rival=steady")
    assert axes()[0] == axes()[1]
    assert ["calls", "2", "5", "\u22123"] in rows(card(page, "Where they differ"))


def test_a_search_keeps_the_day_and_finds_what_is_on_the_screen(tmp_path, visit):
    class Clumsy(Player):
        def act(self, turn):
            self.seat.recorder.once("reply", lambda: {"faults": ["HTTP 500"]})
            return Call("sell", {"price": 1, "thread_id": (1, 10, 100, 1.5)[turn.day]})

    sell(tmp_path, "clumsy", 0, Clumsy(), days=4)
    page = visit(report_of(tmp_path), "page=transcript&day=2")
    for words in "Refused", "HTTP 500", "round 2":
        page.get_by_role("searchbox").fill(words)
        expect(page.locator("mark").first).to_have_text(words)
        expect(page.locator(".events h3")).to_have_text(["Day 2"])
    page.get_by_role("searchbox").fill("thread_id: 1")
    expect(page.locator("mark")).to_have_count(0)  # the search before it also found one more
    expect(page.get_by_role("status")).to_contain_text("entries. The search finds 1 more")
    page.get_by_role("button", name="Show them all").click()
    expect(page.locator(".events h3")).to_have_text(["Day 0"])


@in_chromium_only
def test_a_cost_limit_is_the_reason_for_every_seed_that_it_stopped(tmp_path, visit):
    with LLMServer(lambda request: Answer("", [Call("sell", {"price": 1})])) as server:
        options = server.options | {"price_input": 1000, "price_output": 1000}
        manifest = line_up(LEMONADE, {"north": "llm:test"}, options=options)
        jobs = [Job(tmp_path / f"seed_{seed}", manifest.with_seed(seed)) for seed in range(3)]
        run_jobs(jobs, "serial", budget=(budget := Budget(0.0001)))
    page = visit(report_of(tmp_path))
    unfinished = saved_rows(card(page, "3 unfinished episodes"))
    assert all("The cost limit of $0.0001 is reached" in row["Why"] for row in unfinished)
    assert [float(row["Spent ($)"]) for row in unfinished] == [pytest.approx(budget.spent), 0, 0]
    (net,) = saved_rows(card(page, "Net of inference"))
    assert float(net["Spent, finished or not ($)"]) == pytest.approx(budget.spent)


@in_chromium_only
def test_a_player_that_changed_before_a_resume_is_pointed_out(tmp_path, visit):
    with pytest.raises(RuntimeError):
        sell(tmp_path, "mine", 0, Failing(1.5))
    with pytest.warns(UserWarning, match="no longer makes the calls"):
        sell(tmp_path, "mine", 0, Failing(2.0, on_day=None))
    report, words = report_of(tmp_path), "The player of north changed before the run was resumed on day 2"
    expect(card(visit(report), "1 episode in which a player changed")).to_contain_text(words)
    for name in "why", "episode":
        expect(visit(report, f"page={name}").locator(".notice")).to_contain_text(words)
    expect(visit(report, "page=transcript&day=2").locator("article").first).to_contain_text(words)


def test_a_chart_saves_as_svg_and_png_in_light_colours(rivals, visit):
    page = visit(rivals[0])
    page.get_by_role("button", name="Light / dark").click()
    chart = page.locator("figure").first
    chart.get_by_role("button", name="even").click()
    text = saved(chart, "SVG").decode()
    drawing = ElementTree.fromstring(text)
    assert {"Score over time", "steady", "odd"} <= set(
        drawing.itertext()
    ) and "even" not in drawing.itertext()
    strokes = [line.get("stroke") for line in drawing.findall(".//{*}polyline")]
    assert len(strokes) == 3 and f"rgb{BLUE}" in strokes and "var(" not in text
    picture = Image.open(io.BytesIO(saved(chart, "PNG"))).convert("RGB")
    assert picture.size == (3 * int(drawing.get("width")), 3 * int(drawing.get("height")))
    colours = sorted(picture.getcolors(10**6), reverse=True)
    assert colours[0][1] == (255, 255, 255) and BLUE in [colour for _, colour in colours]


@in_chromium_only  # Playwright can't print in Firefox
def test_a_page_is_fitted_to_paper_in_light_colours(rivals, visit):
    page = visit(rivals[0], "page=why")
    page.get_by_role("button", name="Light / dark").click()
    page.evaluate("""addEventListener("beforeprint", () => {
      const drawn = [...document.querySelectorAll(".canvas svg")];
      window.onPaper = drawn.map((svg) => [svg.getBoundingClientRect().x, svg.viewBox.baseVal.width]);
    })""")
    assert page.pdf().startswith(b"%PDF")
    (left, width), (right, _) = page.evaluate("onPaper")
    assert left + width < right and right + width <= 700
    page.emulate_media(media="print")
    expect(page.locator(".card").first).to_have_css("background-color", "rgb(255, 255, 255)")
    expect(page.locator(".swatch").first).to_have_css("print-color-adjust", "exact")
    expect(page.locator(".tabs")).to_be_hidden()
    page.emulate_media(media="screen")


@in_chromium_only  # Playwright's tap does nothing in Firefox
def test_on_a_phone_a_tap_reads_a_chart_and_a_button_opens_the_day(rivals, visit):
    page = visit(rivals[0], "page=episode", width=390)
    page.locator(".canvas").first.tap(position={"x": 185, "y": 100})
    expect(page.locator(".readout").first).to_contain_text("day 2")
    expect(page.locator(".tabs [aria-current]")).to_have_text("Episode")
    page.get_by_role("button", name="Open day 2").tap()
    expect(page.locator(".events h3")).to_have_text(["Day 2"])
