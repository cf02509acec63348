"""Writing a report, and reading its pages as a person would."""

import base64
import csv
import io

import pytest

from marketzoo import find_records
from marketzoo.records.journal import JOURNAL, encode
from marketzoo.report import write_report
from marketzoo.runner import line_up, record_episode
from tests.report.browser import DRAWN
from tests.runs.players import LEMONADE

PAGES = ("", "why", "episode", "transcript")
CATCH_FILE = """() => {
  HTMLAnchorElement.prototype.click = () => {};
  window.caught = new Promise((resolve) => (URL.createObjectURL = (blob) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.readAsDataURL(blob);
  }));
}"""
"""Playwright hears of no download in Firefox, so there the file is taken just before it would be saved."""
in_chromium_only = pytest.mark.parametrize("browser", ["chromium"], indirect=True)


def report_of(folder):
    assert write_report(find_records([folder]), folder / "report.html") == []
    return folder / "report.html"


def sell(folder, label, seed, player, days=3):
    manifest = line_up(LEMONADE, {"north": player}, settings={"days": days}, seed=seed, label=label)
    return record_episode(folder / label / f"seed_{seed}", manifest, {"north": player})


def ended(folder, manifest, scores):
    """A record that holds only the tested seat's final scores."""
    folder.mkdir(parents=True)
    manifest.write(folder)
    end = {"type": "end", "round": 0, "day": 0, "usage": {}, "digest": "", "costs": {}}
    (folder / JOURNAL).write_bytes(encode(end | {"scores": {manifest.tested[0]: scores}}))


def card(page, title, exact=False):
    return page.locator(".card", has=page.get_by_role("heading", name=title, exact=exact))


def rows(scope):
    cells = "rows => rows.map(row => [...row.cells].map(cell => cell.innerText.trim()))"
    scope.locator("tbody tr").first.wait_for()
    return scope.locator("tbody tr").evaluate_all(cells)


def chosen(page, menu):
    return page.get_by_label(menu, exact=True).locator("option:checked")


def saved(scope, kind):
    page, button = scope.page, scope.get_by_role("button", name=f"Save as {kind}").first
    if page.context.browser.browser_type.name == "firefox":
        page.evaluate(CATCH_FILE)
        button.click()
        return base64.b64decode(page.evaluate("caught").partition("base64,")[2])
    with page.expect_download() as download:
        button.click()
    return download.value.path().read_bytes()


def saved_rows(scope):
    return list(csv.DictReader(io.StringIO(saved(scope, "CSV").decode("utf-8-sig"), newline="")))


def open_tab(page, name, bar=".tabs"):
    """Without the scrolling that Playwright's own click would do."""
    tab = page.locator(bar).get_by_role("link", name=name)
    tab.evaluate("link => link.dispatchEvent(new MouseEvent('click'))")
    page.wait_for_selector(f"{bar} [aria-current]:has-text('{name}')")
    page.wait_for_selector(DRAWN)


def go_back(page):
    page.evaluate("history.back()")  # in Firefox, `page.go_back` waits for a load that never comes
