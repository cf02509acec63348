"""Debian's Chromium and Firefox, headless, for the report's tests and its benchmark."""

import os
import shutil
from contextlib import contextmanager
from importlib.metadata import version

from playwright.sync_api import sync_playwright

PROGRAMS = {"chromium": shutil.which("chromium"), "firefox": shutil.which("firefox-esr")}
QUIET_CHROMIUM = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
QUIET_FIREFOX = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,  # nor over HTTPS
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",  # Mozilla's own way to turn it off
    "toolkit.telemetry.enabled": False,
    "toolkit.telemetry.unified": False,
    "datareporting.healthreport.uploadEnabled": False,
    "app.normandy.enabled": False,
    "dom.push.connection.enabled": False,
    "extensions.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "browser.region.network.url": "",
    "dom.ipc.processPrelaunch.enabled": False,
    "fission.autostart": False,  # these two save starting a process for each page
}
DRAWN = "main[aria-busy=false]"


def obstacle_to(name):
    """Why the browser can't be used here, if it can't."""
    if not PROGRAMS[name]:
        return f"The report is tested in a browser, and {name} is not installed."
    if name == "firefox" and tuple(map(int, version("playwright").split(".")[:2])) >= (1, 65):
        return "This Playwright can't drive Firefox ESR. Install the one in lock.txt."
    return None


@contextmanager
def launched(name):
    with sync_playwright() as playwright:
        if name == "chromium":
            browser = playwright.chromium.launch(executable_path=PROGRAMS[name], args=QUIET_CHROMIUM)
        else:  # this channel drives a stock build, over WebDriver BiDi
            browser = playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=PROGRAMS[name],
                firefox_user_prefs=QUIET_FIREFOX,
                env=os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"},  # or it ignores the server above
            )
        yield browser
        browser.close()
