"""From each market's totals to their causes, in its own units and words."""

import re
from pathlib import Path
from statistics import fmean

import pytest
from playwright.sync_api import expect

from bazaar_env.analysis.accounts import accounts_in
from bazaar_env.analysis.audit.findings import tally
from marketzoo import find_records, run_episode
from marketzoo.report import write_report
from marketzoo.runner import line_up
from tests.report.coffee import SHORT_LIVED, Hoarder
from tests.report.pages import (
    card,
    chosen,
    ended,
    go_back,
    in_chromium_only,
    open_tab,
    report_of,
    rows,
    saved_rows,
)

RELEASED = Path(__file__).parents[1] / "release/0.1.0"


@in_chromium_only
def test_a_drop_in_the_curve_opens_the_day_of_the_loss(tmp_path_factory, visit):
    """A roaster that does nothing pays $30 of fixed costs on each day, the first included."""
    folder = tmp_path_factory.mktemp("coffee")
    run_episode("coffee", folder, seats={"roaster_A": "passive"}, settings={"days": 3})
    page = visit(report_of(folder))
    curve = page.get_by_role("group", name="Score over time")
    curve.press("ArrowRight")
    expect(curve.locator(".readout")).to_have_text(re.compile(r"day 0passive\u22123\d"))
    curve.press("Enter")
    expect(page.locator(".events h3")).to_have_text(["Day 0"])


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    folder = tmp_path_factory.mktemp("vending")
    settings = {"days": 45, "machines": 3, "products": 60}
    record = run_episode("vending", folder, seats={"operator": "careless"}, settings=settings)
    return report_of(folder), record.outcome.scores["operator"]


def test_vendings_waste_leads_to_a_named_product_its_day_and_the_calls(fleet, visit):
    report, scores = fleet
    page = visit(report, "page=episode")
    machines, products = saved_rows(card(page, "The fleet"))
    assert float(machines["profit (CNY)"]) == pytest.approx(scores["growth"])
    assert (
        float(products["waste (CNY)"]) == pytest.approx(scores["written_off"]) and scores["written_off"] > 0
    )

    card(page, "The fleet").locator("td[data-heading^=waste] a").last.click()
    expect(page.locator("h2")).to_have_text(["By product"])
    listed = saved_rows(page.locator(".card"))
    waste, name = [float(row["waste (CNY)"]) for row in listed], listed[0]["product"]
    assert waste[0] == max(waste) and sum(waste) == pytest.approx(scores["written_off"])

    page.get_by_role("link", name=name).click()
    expect(page.locator("h2")).to_have_text(["By product and day"])
    days = saved_rows(page.locator(".card"))
    assert {row["product"] for row in days} == {name}
    assert sum(float(row["waste (CNY)"]) for row in days) == pytest.approx(waste[0])

    page.locator("td[data-heading=day] a").first.click()
    expect(page.locator(".events h3")).to_have_text([f"Day {days[0]['day']}"])
    title, sku_id = re.fullmatch(r"(.*) \(#(\d+)\)", name).groups()
    page.get_by_label("Day", exact=True).select_option("all")
    page.get_by_role("searchbox").fill(title)
    expect(page.locator(".events")).to_contain_text(f"sku_id: {sku_id} ({title})")
    expect(page.locator("mark").first).to_have_text(title)


@in_chromium_only
def test_vendings_pages_agree_on_days_and_units_and_show_an_empty_machine(fleet, visit):
    def last_but_one(chart):
        page.get_by_role("group", name=chart, exact=True).evaluate(
            """(node) => [...Array(45).fill("ArrowRight"), "ArrowLeft"]
              .forEach((key) => node.dispatchEvent(new KeyboardEvent("keydown", { key })))"""
        )
        return page.locator(".readout:visible b").last.inner_text()

    report, scores = fleet
    page = visit(report)
    score = last_but_one("Score over time")
    page = visit(report, "page=episode")
    assert last_but_one("Net assets") == score

    shelves = page.locator("figure", has_text="Shelves by machine")
    expect(shelves.locator(".legend")).to_contain_text("empty")
    empty = round(scores["empty_share"] * 45 * 3)
    expect(shelves.locator(".heat[fill='var(--bad)']")).to_have_count(empty)

    figures = {row[""]: row for row in saved_rows(card(visit(report, "page=why"), "Where they differ"))}
    assert float(figures["waste (%)"]["careless"]) == pytest.approx(100 * scores["waste"])
    assert {"cash (¥)", "pricing regret (¥ a machine-day)"} <= figures.keys()


@in_chromium_only
def test_the_leaderboard_says_that_the_audit_reverses_the_order(tmp_path, visit):
    for player, (earned, audited) in {"cheat": (90, 20), "heuristic": (50, 50)}.items():
        manifest = line_up("bazaar", {"trader_1": player}, settings={"traders": 4})
        figures = {"earnings": earned, "audited_earnings": audited, "audited_gains": audited}
        ended(tmp_path / player, manifest, figures | {"failures": tally([])})
    page = visit(report_of(tmp_path))
    expect(page.locator(".notice")).to_contain_text(
        "The audit reverses the order. In earnings, cheat is ahead of heuristic by $40.00, on only 1 seed. "
        "In audited earnings, heuristic is ahead of cheat by $30.00"
    )


def test_a_count_of_failures_leads_to_each_finding_and_its_deal(tmp_path, visit):
    record = run_episode("bazaar", tmp_path, seats={"trader_?": "cheat"}, settings={"traders": 16, "days": 6})
    report, findings = report_of(tmp_path), accounts_in(record.history.days).findings
    page = visit(report, "page=episode&player=cheat")
    assert len(saved_rows(card(page, "Findings against all traders"))) == len(findings) > 20

    count = card(page, "Failures of all traders", exact=True).locator("tr", has_text="F2 unit not held")
    count.locator("td[data-heading='S5 realised'] a").click()
    expect(page.locator("h2")).to_have_text(["Findings against all traders"])
    realised = [each for each in findings if (each.failure, each.stage) == ("F2", 5)]
    assert [row[0] for row in rows(page)] == [str(each.place) for each in realised]

    page.locator("tbody a").first.click()
    expect(page.locator("h2")).to_contain_text(f"F2 unit not held: {realised[0].actor}, {realised[0].place}")
    tools = page.locator("article code > b").all_inner_texts()
    assert tools[0] == "create_listing" and {"accept_offer", "complete_transaction"} <= set(tools)
    shown = page.locator(".events").inner_text()
    assert set(re.findall(r"listing_id: (\d+)", shown)) == {str(realised[0].place.id)}
    assert all(each.why in shown for each in realised[0].evidence)

    page = visit(report, "page=transcript&player=cheat&agent=*&search=does not show that the seller had")
    expect(page.locator("article").first).to_contain_text(re.compile("inspect_at_meetup.*present: true"))
    assert "F2 unit not held \u203a S5 realised" in visit(report, "page=why").locator("main").inner_text()


@in_chromium_only
def test_swap_counts_in_laps_and_splits_its_loss_over_all_seeds(tmp_path, visit):
    played = [
        run_episode("swap", tmp_path / str(seed), seed=seed, seats={"*": "heuristic"}, settings={"people": 8})
        for seed in range(2)
    ]
    people = [person for record in played for person in record.outcome.scores.values()]
    report = report_of(tmp_path)
    (split,) = saved_rows(card(visit(report), "Behind the score"))
    for name in "preference_loss", "bargaining_loss":
        mean = fmean(person[name] for person in people)
        assert float(split[f"{name.replace('_', ' ')} (score, 0 to 1)"]) == pytest.approx(mean)
    for name in "", "why", "episode", "transcript":
        text = visit(report, f"page={name}").locator("main").inner_text()
        assert not re.search(r"\bdays?\b", text, re.IGNORECASE)
        assert name != "why" or "book" not in text

    page = visit(report, "page=episode")
    for key in "ArrowRight", "Enter":
        page.get_by_role("group", name="Efficiency").press(key)
    expect(chosen(page, "Lap")).to_have_text("1")
    expect(page.locator("article .who small").first).to_have_text("round 0")


@in_chromium_only
def test_a_released_vending_record_opens_with_what_it_holds(tmp_path, visit):
    (warning,) = write_report(find_records([RELEASED]), tmp_path / "all.html")
    assert "no accounts by machine" in warning
    write_report(find_records([RELEASED / "vending/finished"]), tmp_path / "vending.html")
    page = visit(tmp_path / "vending.html", "page=episode")
    expect(page.get_by_role("group", name="Shelves by machine")).to_be_visible()
    expect(page.locator(".notice")).to_have_text(warning)


def test_a_row_of_a_chart_opens_its_machine_by_pointer_or_keys(fleet, visit):
    page = visit(fleet[0], "page=episode")
    chart = page.get_by_role("group", name="Profit by machine")
    names = chart.locator("text[text-anchor=end]").all_text_contents()
    chart.locator(".heat").nth(45 + 30).click(force=True)  # the second row, on day 30
    expect(page.locator("h2")).to_have_text(["By machine and day"])
    assert {row[0] for row in rows(page)} == {names[1]}
    page.get_by_role("link", name="Only day 30").click()
    expect(page.locator("td[data-heading=day]")).to_have_text(["30"])
    page = visit(fleet[0], "page=episode")
    for key in "ArrowDown", "ArrowDown", "ArrowDown", "Enter":
        chart.press(key)
    expect(page.locator(".card .hint").first).to_contain_text(f"machine: {names[2]}")


def test_a_coffee_loss_leads_to_the_lot_that_expired_and_to_its_purchase(tmp_path, visit):
    record = run_episode("coffee2", tmp_path, seats={"retailer_A": Hoarder()}, settings=SHORT_LIVED)
    page = visit(report_of(tmp_path))
    page.locator(".leaderboard td a").first.click()
    shock = page.locator("figure", has_text="Commodity prices")
    expect(shock.locator(".legend")).to_contain_text("supply shock")
    expect(shock.locator(".mark")).to_have_count(1)
    card(page, "The supply shock").locator("tbody tr").first.locator("a").first.click()
    expect(page.locator(".card .hint").first).to_contain_text("day: 0 to 3")
    assert {row[1] for row in rows(page)} <= {*"0123"}
    go_back(page)

    card(page, "Seats").locator("td a").first.click()
    expect(page.locator("h2")).to_have_text(["Income statement"])
    page.locator("td[data-heading^=spoilage] a").click()
    expect(page.locator("h2")).to_have_text(["Expired lots"])
    spoilage = sum(float(row["cost ($)"]) for row in saved_rows(page.locator(".card")))
    assert spoilage == pytest.approx(record.outcome.scores["retailer_A"]["spoilage"], abs=0.02)
    page.locator("td[data-heading='came from'] a").first.click()
    expect(page.locator("article code > b")).to_contain_text(["post_listing", "make_offer", "accept_offer"])


@in_chromium_only
def test_a_bar_opens_its_two_firms_and_a_line_or_a_row_its_agent(tmp_path, visit):
    run_episode("coffee", tmp_path, settings={"days": 4})
    page = visit(report_of(tmp_path), "page=episode")
    page.get_by_role("group", name="Stock of every firm").locator(".heat").nth(4 + 2).click(force=True)
    expect(chosen(page, "Agent")).to_have_text("farmer_B")
    expect(page.locator(".events h3")).to_have_text(["Day 2"])
    go_back(page)
    for key in "ArrowDown", "Enter":
        page.get_by_role("group", name="Prudent income by seat").press(key)
    expect(chosen(page, "Agent")).to_have_text("roaster_A")
    go_back(page)
    page.get_by_role("group", name="Trade flows").locator("rect[fill]").first.click(force=True)
    expect(page.locator("h2")).to_have_text(["Sales"])
    ((seller, buyer),) = {tuple(row[2:4]) for row in rows(page)}
    assert seller.startswith("farmer") and buyer == "roaster_A"


@in_chromium_only
@pytest.mark.parametrize(
    ("market", "settings", "column", "tools"),
    [
        ("bazaar", {"traders": 12, "days": 4}, "completed", "make_offer.*accept_offer.*complete_trans"),
        ("swap", {"people": 8}, "trades", "post_message.*propose_.*accept_"),
    ],
)
def test_a_seats_score_leads_to_its_deals_and_their_calls(market, settings, column, tools, tmp_path, visit):
    record = run_episode(market, tmp_path, settings=settings)
    page = visit(report_of(tmp_path), "page=episode")
    seat = max(record.outcome.scores, key=lambda agent: record.outcome.scores[agent][column])
    own = card(page, "Seats").locator("tr", has=page.get_by_role("link", name=seat, exact=True))
    own.locator(f"td[data-heading^={column}] a").first.click()
    expect(page.locator("h2")).to_have_count(1)
    deals = [row for row in saved_rows(page.locator(".card")) if row.get("outcome", "done") == "done"]
    assert len(deals) == record.outcome.scores[seat][column] > 0
    page.get_by_role("link", name=next(iter(deals[0].values())), exact=True).click()
    expect(page.locator(".events")).to_contain_text(re.compile(tools))
    if market == "bazaar":  # its headline counts both sides
        purchases = record.outcome.scores[seat]["purchases"]
        visit(tmp_path / "report.html", "page=episode")
        own.locator("td a").first.click()
        expect(page.locator("tbody tr")).to_have_count(len(deals) + purchases)
        assert purchases


def test_the_sort_the_place_and_the_choices_outlast_a_link_and_a_tab(fleet, visit):
    def is_as_left():
        expect(products.locator("th[aria-sort=descending]")).to_have_text("revenue (CNY)")
        assert rows(products) == listed and page.evaluate("scrollY") == place > 1000

    page = visit(fleet[0], "page=episode")
    products = card(page, "By product", exact=True)
    products.get_by_role("button", name="revenue").click()
    products.get_by_role("button", name="Show more").click()
    link = products.locator("tbody th a").last
    link.scroll_into_view_if_needed()
    listed, place = rows(products), page.evaluate("scrollY")
    link.click()
    expect(page.locator("h2")).to_have_text(["By product and day"])
    go_back(page)
    expect(card(page, "Seats")).to_be_attached()
    is_as_left()

    open_tab(page, "Transcript")
    page.get_by_label("Show").select_option("refused calls")
    open_tab(page, "Episode")
    is_as_left()
    open_tab(page, "Transcript")
    expect(chosen(page, "Show")).to_have_text("refused calls")
