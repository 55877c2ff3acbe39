"""Watching a site in the browser."""

import re

from playwright.sync_api import expect

from tests.console.station import TOKENS
from tests.support.cameras import MjpegCamera
from tests.support.product import QUICK

MARKUP = '<img src=x onerror="alert(1)">'


def test_the_overview_is_worst_first_and_never_green_when_blind(station, person, camera):
    with MjpegCamera(None) as dead:
        cameras = {
            "calm": {"url": camera.url, "alerts": {"warning": {"people": 900}}},
            MARKUP: {"url": dead.url, "alerts": {"warning": {"people": 900}}},
            "busy": {"url": camera.url, "alerts": {"warning": {"people": 9} | QUICK}},
        }
        station.use({"cameras": cameras, "console": TOKENS})
        person.visit(station, user=None)
        person.fill({"Viewer or admin token": TOKENS["viewer_token"]})
        person.press("Sign in")
        expect(person.find(".zone-row .badge")).to_have_text(["warning", "unknown", "ok"])
        expect(person.find(".zone-row a")).to_have_text(["busy", MARKUP, "calm"])
        expect(person.find(".summary")).to_contain_text("2 of 3 zones measured")
        expect(person.find(".zone-row.unknown")).to_contain_text(re.compile(r"Not measured: \w+"))
        expect(person.control("Set-up")).to_be_hidden()
        person.looks("overview")
        person.page.context.set_offline(True)
        person.sees(".lost", "No connection")
        expect(person.find(".zone-row .badge")).to_have_text(["warning", "unknown", "unknown"])
        person.looks("disconnected")
