import contextlib
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.console.person import DESK, LAPTOP, PHONE, Person
from tests.console.station import Station
from tests.support.cameras import MjpegCamera
from tests.support.needs import need_browser

QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
PATIENCE_MS = 45_000


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need_browser(), args=QUIET_BROWSER)


@pytest.fixture
def arrive(browser):
    """Makes a person at a seat. No page may throw an error, or ask another host for anything."""
    errors, hosts = [], set()

    def person_at(seat):
        context = browser.new_context(
            viewport={"width": seat.width, "height": seat.height},
            has_touch=seat.hands == "touch",
            ignore_https_errors=True,
            reduced_motion="reduce",  # so that a screenshot shows new alerts lit
            locale="en-GB",
        )
        stack.callback(context.close)
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.on("request", lambda request: hosts.add(urlsplit(request.url.removeprefix("blob:")).hostname))
        return Person(page, seat)

    with contextlib.ExitStack() as stack:
        yield person_at
    assert (errors, hosts) == ([], {"127.0.0.1"})


@pytest.fixture(params=[PHONE, LAPTOP, DESK], ids=str)
def person(request, arrive):
    """A test that takes this runs once at each seat."""
    return arrive(request.param)


@pytest.fixture(scope="module")
def station(tmp_path_factory):
    with Station(tmp_path_factory.mktemp("station")) as station, station.proxy:
        yield station


@pytest.fixture
def camera(crowd):
    with MjpegCamera(crowd.rgb, fps=3) as camera:
        yield camera
