import pytest
from playwright.sync_api import expect

from tests.report.browser import DRAWN, PROGRAMS, launched, obstacle_to

expect.set_options(timeout=30_000)  # a busy machine is not a failure


@pytest.fixture(scope="module", params=PROGRAMS)
def browser(request):
    if obstacle := obstacle_to(request.param):
        pytest.skip(obstacle)
    with launched(request.param) as browser:
        yield browser


@pytest.fixture(scope="module")
def tab(browser):
    """One page for a module's tests, since a new one is slow to start, and all that has gone wrong in it."""
    page, troubles = browser.new_context(offline=True, has_touch=True).new_page(), []
    page.on("pageerror", lambda error: troubles.append(error))
    page.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda message: troubles.append(message.text))
    own = ("file:", "about:", "data:", "blob:")
    page.on("request", lambda request: request.url.startswith(own) or troubles.append(request.url))
    return page, troubles


@pytest.fixture
def visit(tab):
    """Opens a report offline. The test fails if the page errs, opens a dialog or asks for anything else."""
    page, troubles = tab
    troubles.clear()

    def visit(report, place="", width=1280):
        page.goto("about:blank")
        page.set_viewport_size({"width": width, "height": 720})
        page.goto(f"{report.as_uri()}#{place}")
        page.wait_for_selector(DRAWN)
        return page

    yield visit
    assert not troubles
