import pytest
from playwright.sync_api import expect

from tests.report.browser import CHROMIUM, DRAWN, chromium

expect.set_options(timeout=30_000)  # a busy machine is not a failure


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("The report is tested in a browser, and there is no chromium on PATH.")
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser):
    """Opens a report offline. The test fails if the page errs, opens a dialog or asks for anything else."""
    context = browser.new_context(offline=True)
    page, troubles = context.new_page(), []
    page.on("pageerror", troubles.append)
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: troubles.append(message.text))
    page.on("request", lambda request: request.is_navigation_request() or troubles.append(request.url))

    def visit(report, place=""):
        page.goto("about:blank")
        page.goto(f"{report.as_uri()}#{place}")
        page.wait_for_selector(DRAWN)
        return page

    yield visit
    context.close()
    assert not troubles
