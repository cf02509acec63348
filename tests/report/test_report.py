"""The report, as a reader meets it in a browser."""

import json
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect
from typer.testing import CliRunner

from examples.lemonade import SPEC
from market_core import Call, Chart, Player, UserError, find_market
from market_core.registry import BUILT_IN, MARKETS
from marketzoo import find_records, run_episode
from marketzoo.cli import build_app
from marketzoo.report import write_report, writing
from marketzoo.runner import line_up, record_episode
from tests.llm_server import Answer, LLMServer
from tests.runs.players import LEMONADE, Consulter, Seller

HOSTILE = "=1+1 </script><script>alert(1)</script><img src=x onerror=alert(2)> [red]\x1b[2J {{ 7*7 }} <!-- é"
PAGES = ("", "why", "episode", "transcript")


def report_of(folder):
    assert write_report(find_records([folder]), folder / "report.html") == []
    return folder / "report.html"


def card(page, title):
    return page.locator(".card", has=page.get_by_role("heading", name=title))


def rows(scope):
    return [row.locator("th, td").all_inner_texts() for row in scope.locator("tbody tr").all()]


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
            manifest = line_up(LEMONADE, {"north": player}, settings={"days": 3}, seed=seed, label=label)
            record_episode(folder / label / f"seed_{seed}", manifest, {"north": player})
    return folder


def profits(folder):
    journals = sorted(folder.glob("paying/*/journal.jsonl"))
    return [json.loads(path.read_text().splitlines()[-1])["scores"]["north"]["profit"] for path in journals]


def test_the_leaderboard_ranks_pairs_and_nets(lemonade, visit):
    page, earned = visit(report_of(lemonade)), profits(lemonade)
    mean = sum(earned) / 3
    interval = (
        f"{min(earned):.0f} to {max(earned):.0f}"  # of three values, one resample in 27 is each extreme
    )
    assert rows(card(page, f"paying beats heuristic by ${mean:.0f}, on only 3 seeds")) == [
        [
            "paying",
            f"${mean:.0f}\n{interval}",
            "",
            f"+${mean:.0f}\n{interval}",
            f"${mean:.0f}\n{interval}",
            "3 of 3",
        ],
        ["heuristic", "$0\n0 to 0", "", "baseline", "$0\n0 to 0", "3 of 3"],
    ]
    net = rows(card(page, "Net of inference"))[0]
    assert [cell.split("\n")[0] for cell in net] == [
        "paying",
        "$3.00",
        f"${mean - 3:.0f}",
        f"+${mean - 3:.0f}",
    ]


def test_a_lead_within_the_noise_is_not_called_a_win(tmp_path, visit):
    for label, prices in {"heuristic": (1.6, 3.0) * 3, "rival": (3.0, 1.6) * 3}.items():
        for seed, price in enumerate(prices):
            manifest = line_up(LEMONADE, {"north": Seller()}, seed=seed, label=label)
            record_episode(tmp_path / label / str(seed), manifest, {"north": Seller(price)})
    expect(visit(report_of(tmp_path)).locator("h2").first).to_contain_text("which may be chance")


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
    for key in ("Tab", "Tab", "Enter"):  # the first seed's first score
        page.keyboard.press(key)
    expect(card(page, "Seats")).to_contain_text(f"{earned[0]:.0f}")
    page.go_back()
    expect(card(page, "Seed by seed")).to_be_visible()


def test_why_shows_only_what_differs(lemonade, visit):
    page = visit(report_of(lemonade), "page=why")
    figures = [[cell.strip() for cell in row] for row in rows(card(page, "Where they differ"))]
    assert figures == [["profit", f"{sum(profits(lemonade)) / 3:.0f}", "0"]]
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
    def play(seed, player, **limit):
        run_episode(LEMONADE, tmp_path / f"seed_{seed}", seed=seed, seats={"north": player}, **limit)

    play(0, Consulter())
    with pytest.raises(RuntimeError):
        play(1, Consulter(fails_on_day=2))
    play(2, Consulter())
    journal = tmp_path / "seed_2/journal.jsonl"
    lines = journal.read_bytes().splitlines(keepends=True)
    journal.write_bytes(b"".join(lines[:14]) + lines[14][:20])  # caught in the middle of a line
    line_up(LEMONADE, {"north": Consulter()}, seed=3).write(made(tmp_path / "seed_3"))  # yet to start

    report = report_of(tmp_path)
    page = visit(report)
    assert rows(page.locator(".leaderboard"))[0][-1] == "1 of 4"
    unfinished = rows(card(page, "3 unfinished episodes"))
    assert [row[2] for row in unfinished] == ["failed on day 2", "unfinished on day 4", "unfinished on day 0"]
    assert "no answer" in unfinished[0][4]
    for place in ("page=episode&episode=3", "page=transcript&episode=3", "page=episode&episode=1"):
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


def test_the_transcript_filters_and_searches(talk, visit):
    page = visit(talk, "page=transcript")
    entries = page.locator("article")
    expect(entries).to_have_class(["reasoning", "messages", "refused", "calls"] * 3)
    page.get_by_label("Day", exact=True).select_option("1")
    page.get_by_role("button", name="Next day").click()
    expect(page.locator(".events h3")).to_have_text(["Day 2"])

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
    assert rows(card(visit(talk), "Net of inference"))[0][1:] == ["unknown", "unknown"]


def test_a_crowded_transcript_keeps_the_tested_seat_and_says_what_it_left_out(lemonade, visit, monkeypatch):
    monkeypatch.setattr(writing, "ROOM_FOR_ONE", 10)
    page = visit(report_of(lemonade), "page=transcript&agent=*&kind=calls")
    expect(page.locator(".notice")).to_contain_text("leaves out the other seats' calls")
    expect(page.locator("article code b")).to_have_text(["sell"] * 3)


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
    visit(report).set_viewport_size({"width": 360, "height": 700})
    for name in PAGES:
        page = visit(report, f"page={name}")
        page.wait_for_selector(".canvas svg")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert not {"NaN", "undefined", "[object"} & set(page.locator("main").inner_text().split())
        assert "NaN" not in page.locator("main").inner_html()
    titles = [chart.title for chart in spec.charts(find_records([tmp_path / "heuristic"])[0].history)]
    visit(report, "page=episode").get_by_label("Player").select_option(label="heuristic")
    expect(page.locator("figcaption b")).to_contain_text(titles)


def test_the_theme_follows_the_system_and_the_button(lemonade, visit):
    page = visit(report_of(lemonade))
    page.emulate_media(color_scheme="dark")
    expect(page.locator(".card").first).to_have_css("background-color", "rgb(29, 32, 38)")
    page.get_by_role("button", name="Light / dark").click()
    expect(page.locator(".card").first).to_have_css("background-color", "rgb(255, 255, 255)")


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
