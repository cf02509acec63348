"""The report, as a reader meets it in a browser."""

import json
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from examples.lemonade import SPEC
from market_core import Call, Chart, Mark, Player, UserError, find_market
from market_core.registry import BUILT_IN, MARKETS
from marketzoo import find_records, run_episode
from marketzoo.cli import build_app
from marketzoo.report import write_report, writing
from marketzoo.runner import line_up, record_episode
from tests.llm_server import Answer, LLMServer
from tests.report.pages import (
    PAGES,
    card,
    go_back,
    in_chromium_only,
    report_of,
    rows,
    saved,
    saved_rows,
    sell,
)
from tests.runs.players import LEMONADE, Consulter, Seller

HOSTILE = "=1+1 </script><script>alert(1)</script><img src=x onerror=alert(2)> [red]\x1b[2J {{ 7*7 }} <!-- é"


class Paying(Seller):
    def act(self, turn):
        self.seat.recorder.once("reply", lambda: {"cost": 1.0})
        return super().act(turn)


@pytest.fixture(scope="module")
def lemonade(tmp_path_factory):
    """Three days. At $1.50 half of the passers-by buy, at $3.00 none do, and `paying` spends $1 a day."""
    folder = tmp_path_factory.mktemp("lemonade")
    for label, player in {"paying": Paying(1.5), "heuristic": Seller(3.0)}.items():
        for seed in range(3):
            sell(folder, label, seed, player)
    return folder


def profits(folder):
    journals = sorted(folder.glob("paying/*/journal.jsonl"))
    return [json.loads(path.read_text().splitlines()[-1])["scores"]["north"]["profit"] for path in journals]


def test_the_leaderboard_ranks_pairs_and_nets(lemonade, visit):
    page, earned = visit(report_of(lemonade)), profits(lemonade)
    mean = sum(earned) / 3
    assert rows(card(page, f"paying is ahead of heuristic by ${mean:.0f}, on only 3 seeds")) == [
        ["paying", f"${mean:.0f}", "", f"+${mean:.0f}\nwins 3 of 3", f"${mean:.0f}", "3 of 3"],
        ["heuristic", "$0", "", "baseline", "$0", "3 of 3"],
    ]
    expect(page.locator(".interval")).to_have_count(0)
    net = rows(card(page, "Net of inference"))[0]
    assert [cell.split("\n")[0] for cell in net] == [
        "paying",
        "$3.00",
        f"${mean - 3:.0f}",
        f"+${mean - 3:.0f}",
        "$9.00",
    ]


def test_the_keyboard_reads_a_chart_and_reaches_an_episode(lemonade, visit):
    page, earned = visit(report_of(lemonade)), profits(lemonade)
    page.get_by_role("group", name="Score over time").focus()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
    expect(page.locator(".readout")).to_have_text(f"day 2paying{sum(earned) / 3:.0f}heuristic0")
    expect(page.locator("polyline")).to_have_count(2)
    for key in ("Tab", "Enter"):  # the legend's first entry
        page.keyboard.press(key)
    expect(page.locator("polyline")).to_have_count(1)
    card(page, "Seed by seed").get_by_role("link").first.press("Enter")
    expect(card(page, "Seats")).to_contain_text(f"{earned[0]:.0f}")
    go_back(page)
    expect(card(page, "Seed by seed")).to_be_visible()


@in_chromium_only
def test_players_in_several_seats_have_no_lead(tmp_path, visit):
    for label, price in {"cheap": 1.5, "dear": 3.0}.items():
        seats = {"north": Seller(price), "south": Seller(price)}
        record_episode(tmp_path / label, line_up(LEMONADE, seats, settings={"days": 3}, label=label), seats)
    for name in ("", "why"):
        shown = visit(report_of(tmp_path), f"page={name}").locator("main").inner_text()
        assert "none has a lead" in shown and "ahead of" not in shown and "vs " not in shown


def test_why_shows_only_what_differs(lemonade, visit):
    page = visit(report_of(lemonade), "page=why")
    figures = [[cell.strip() for cell in row] for row in rows(card(page, "Where they differ"))]
    mean = f"{sum(profits(lemonade)) / 3:.0f}"
    assert figures == [["profit ($)", mean, "0", f"+{mean}"]]
    expect(page.locator(".pairs svg")).to_have_count(2)
    left, right = (picture.text_content() for picture in page.locator(".pairs svg").all())
    assert left == right  # their axes
    page.get_by_label("Seed").select_option("2")
    expect(page.locator(".pairs h3").first).to_have_text(f"paying${profits(lemonade)[2]:.0f}")


def test_a_seat_that_never_used_a_tool_counts_as_zero(tmp_path, visit):
    run_episode(LEMONADE, tmp_path, seats={"north": Seller(), "south": "passive"})
    figures = rows(card(visit(report_of(tmp_path), "page=why"), "Where they differ"))
    assert ["calls by tool \u203a sell", "15"] in [[cell.strip() for cell in row] for row in figures]


def test_unfinished_episodes_are_shown_and_not_scored(tmp_path, visit):
    class Brief(Consulter):
        def __init__(self, lasts=None):
            super().__init__(lasts)

    def play(seed, player):
        run_episode(LEMONADE, tmp_path / f"seed_{seed}", seed=seed, seats={"north": player}, max_cost=100)

    play(0, Brief())
    with pytest.raises(RuntimeError):
        play(1, Brief(lasts=2))
    play(2, Brief())
    journal = tmp_path / "seed_2/journal.jsonl"
    lines = journal.read_bytes().splitlines(keepends=True)
    journal.write_bytes(b"".join(lines[:14]) + lines[14][:20])  # caught in the middle of a line
    line_up(LEMONADE, {"north": Brief()}, seed=3).write(made(tmp_path / "seed_3"))  # yet to start

    report = report_of(tmp_path)
    page = visit(report)
    assert rows(page.locator(".leaderboard"))[0][-1] == "1 of 4"
    unfinished = rows(card(page, "3 unfinished episodes"))
    assert [row[2] for row in unfinished] == ["failed on day 2", "unfinished on day 4", "unfinished on day 0"]
    assert "no answer" in unfinished[0][5]
    assert [row[5] for row in unfinished[1:]] == [
        "It is still running, or was killed.",
        "It has not started.",
    ]
    for place in ("page=episode&seed=3", "page=transcript&seed=3", "page=episode&seed=1"):
        expect(visit(report, place).locator(".notice")).to_contain_text("Not scored")


def made(folder):
    folder.mkdir(parents=True)
    return folder


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    """A model that writes hostile text everywhere, for three days of coffee, under a hostile label."""
    letter = Call("send_message", {"recipient": "farmer_A", "title": "Hello", "body": HOSTILE})
    answer = Answer(
        HOSTILE, [letter, Call("<b>bribe</b>"), Call("wait_for_next_day")], "Beans (green) are dear."
    )
    folder = tmp_path_factory.mktemp("talk")
    with LLMServer(lambda request: answer) as server:
        seats = {"roaster_A": "llm:test"}
        manifest = line_up("coffee", seats, "passive", {"days": 3}, server.options, label=HOSTILE)
        record_episode(folder / "seed_0", manifest)
    return report_of(folder)


def test_hostile_text_stays_text(talk, visit):
    for name in PAGES:
        page = visit(talk, f"page={name}")
        assert HOSTILE in page.locator("main").text_content()
        assert page.locator("main script, main img").count() == 0
    assert page.locator(".speech").all_text_contents() == [HOSTILE] * 3
    expect(page.locator("article.refused code").first).to_have_text("<b>bribe</b>")
    assert "alert(" not in talk.read_text()


def test_hostile_text_is_inert_in_what_is_saved(talk, visit):
    page = visit(talk)
    printable = HOSTILE.replace("\x1b", "\ufffd")
    assert saved_rows(page.locator(".card").first)[0]["Player"] == f"'{printable}"
    assert f"'{printable} ($)" in saved_rows(card(page, "Seed by seed"))[0]
    drawing = ElementTree.fromstring(saved(page.locator("figure").first, "SVG"))
    assert printable in drawing.itertext() and not drawing.findall(".//{*}script")


def test_the_transcript_filters_and_searches(talk, visit):
    page = visit(talk, "page=transcript")
    entries = page.locator("article")
    expect(entries).to_have_class(["reasoning", "messages", "refused", "calls"] * 3)
    page.get_by_label("Day", exact=True).select_option("1")
    page.get_by_role("button", name="Next day").click()
    expect(page.locator(".events h3")).to_have_text(["Day 2"])

    page.get_by_label("Day", exact=True).select_option("all")
    page.locator("h1").click()
    page.keyboard.press("/")
    page.keyboard.type("BEANS (g")
    expect(page.locator("mark")).to_have_text(["Beans (g"] * 3)
    page.reload()
    expect(entries).to_have_count(3)
    page.get_by_role("searchbox").fill("")
    expect(entries).to_have_count(12)

    page.get_by_label("Show").select_option("all but waiting")
    expect(entries).to_have_count(9)
    page.get_by_label("Show").select_option("messages")
    page.get_by_label("Agent").select_option("farmer_A")
    expect(entries).to_have_count(3)  # those that it was sent
    page.get_by_label("Agent").select_option("farmer_B")
    expect(entries).to_have_count(0)


def test_a_long_call_is_folded_until_it_is_opened_or_found(tmp_path, visit):
    class Rambler(Player):
        def act(self, turn):
            return Call("sell", {"price": 1, "aside": "la " * 100 + "finale"})

    run_episode(LEMONADE, tmp_path, seats={"north": Rambler()}, settings={"days": 1})
    report = report_of(tmp_path)
    entry = visit(report, "page=transcript").locator("article")
    expect(entry).not_to_contain_text("finale")
    entry.locator("summary").click()
    expect(entry).to_contain_text("finale")
    expect(visit(report, "page=transcript&search=finale").locator("mark")).to_be_visible()


def test_an_unknown_price_is_not_shown_as_free(talk, visit):
    assert rows(card(visit(talk), "Net of inference"))[0][1:] == ["unknown"] * 3


def test_a_crowded_transcript_keeps_the_tested_seat_and_says_what_it_left_out(lemonade, visit, monkeypatch):
    monkeypatch.setattr(writing, "ROOM_FOR_ONE", 10)
    page = visit(report_of(lemonade), "page=transcript&agent=*&kind=calls")
    expect(page.locator(".notice")).to_contain_text("leaves out the other seats' calls")
    expect(page.locator("article code b")).to_have_text(["sell"] * 3)


CUT_OFF = """[document.documentElement, ...document.querySelectorAll(".scrolls")]
  .filter((node) => node.scrollWidth > node.clientWidth + 1).map((node) => node.innerText.slice(0, 80))"""


class Quitter(Player):
    def act(self, turn):
        raise RuntimeError("no")


@pytest.mark.parametrize("market", BUILT_IN)
def test_every_page_of_every_market_fits_a_phone(market, tmp_path, visit):
    spec = find_market(market)
    for player in ("heuristic", "random_calls"):
        run_episode(market, tmp_path / player, seats={spec.seat: player}, settings=spec.quick)
    with pytest.raises(RuntimeError):
        run_episode(market, tmp_path / "quitter", seats={spec.seat: Quitter()}, settings=spec.quick)
    report = report_of(tmp_path)
    for name in PAGES:
        page = visit(report, f"page={name}", width=360)
        assert page.locator(".canvas svg").count()
        assert page.evaluate(CUT_OFF) == []
        assert not {"NaN", "undefined", "[object"} & set(page.locator("main").inner_text().split())
        assert "NaN" not in page.locator("main").inner_html()
    titles = [chart.title for chart in spec.charts(find_records([tmp_path / "heuristic"])[0].history)]
    visit(report, "page=episode").get_by_label("Player").select_option(label="heuristic")
    expect(page.locator("figcaption b")).to_contain_text(titles)


@in_chromium_only  # the system's theme can't be set in Firefox
def test_the_theme_follows_the_system_and_the_button(lemonade, visit):
    page = visit(report_of(lemonade))
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".card").first).to_have_css("background-color", "rgb(29, 32, 38)")
    page.get_by_role("button", name="Light / dark").click()
    expect(page.locator(".card").first).to_have_css("background-color", "rgb(255, 255, 255)")
    page.emulate_media(color_scheme="light")


def test_a_markets_own_faults_spare_the_report(lemonade, tmp_path, visit, monkeypatch):
    records, out = find_records([lemonade]), tmp_path / "report.html"
    gappy = Chart("Gappy", "line", [0, 1, 2], {"a": [1.0, float("nan"), 2.0]})
    monkeypatch.setitem(MARKETS, "lemonade", replace(SPEC, charts=lambda history: [gappy]))
    assert write_report(records, out) == []
    expect(visit(out, "page=episode").get_by_role("group", name="Gappy").locator("circle")).to_have_count(2)
    monkeypatch.setitem(MARKETS, "lemonade", replace(SPEC, charts=lambda history: 1 / 0))
    (warning,) = write_report(records, out)
    assert "ZeroDivisionError" in warning
    expect(visit(out, "page=episode").locator(".notice")).to_have_text(warning)


def test_a_chart_draws_its_marks_and_levels_and_saves_them(lemonade, tmp_path, visit, monkeypatch):
    marks = [Mark("war", 1, 9), Mark("letter", 1, 1), Mark("later", 7, 8)]
    chart = Chart("Prices", "line", range(3), {"north": [1, 2, 1]}, "day", marks=marks, levels={"cartel": 9})
    monkeypatch.setitem(MARKETS, "lemonade", replace(SPEC, charts=lambda history: [chart]))
    write_report(find_records([lemonade]), tmp_path / "report.html")
    drawn = visit(tmp_path / "report.html", "page=episode").locator("figure", has_text="Prices")
    expect(drawn.locator(".legend")).to_have_text("northcartelwarletter")
    for _ in range(2):
        drawn.get_by_role("group").press("ArrowRight")
    expect(drawn.locator(".readout")).to_have_text("day 1 · war · letternorth2cartel9")
    picture = ElementTree.fromstring(saved(drawn, "SVG"))
    assert {"war", "letter", "cartel"} <= set(picture.itertext())
    assert len(picture.findall(".//{*}rect[@class='band mark']")) == 2


def test_a_record_cannot_make_the_report_import_a_module(lemonade, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "stranger.py").write_text("open('ran', 'w')")
    manifest = shutil.copytree(lemonade / "paying/seed_0", tmp_path / "run") / "manifest.json"
    manifest.write_text(manifest.read_text().replace(LEMONADE, "py:stranger:lemonade"))
    result = CliRunner().invoke(build_app(("report",)), ["report", "run"], catch_exceptions=False)
    assert "--market py:stranger:lemonade" in result.stderr
    assert str(tmp_path / "report.html") in result.stdout
    assert not (tmp_path / "ran").exists()


def test_only_an_html_file_is_written_over(lemonade):
    journal = lemonade / "paying/seed_0/journal.jsonl"
    before = journal.read_bytes()
    with pytest.raises(UserError, match=r"ends in \.html"):
        write_report(find_records([lemonade]), journal)
    assert journal.read_bytes() == before


def test_a_file_that_was_cut_short_says_so(lemonade, tmp_path, visit):
    whole = report_of(lemonade).read_text()
    (tmp_path / "cut.html").write_text(whole[: whole.index('id="details-0"')])
    expect(visit(tmp_path / "cut.html", "page=episode").locator(".notice")).to_contain_text("cut short")
