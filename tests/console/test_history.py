"""The past in the browser: charts, the alert log, an incident's playback, and trying a limit."""

import csv
import re
import time

import pytest
from playwright.sync_api import expect

from crowdgauge.config.site import site_from
from crowdgauge.history.simulated import simulate_week
from tests.console.person import DESK
from tests.console.station import Station, answer
from tests.support.cameras import MjpegCamera
from tests.support.processes import wait_for
from tests.support.product import QUICK

MARKUP = "<b>stairs</b>"
ZONE = {"polygon": [[0.2, 0.2], [0.8, 0.2], [0.9, 0.9], [0.1, 0.9]]}
LIMITS = {"warning": {"people": 200}, "critical": {"people": 300}}
COLOURED_PIXELS = (
    "canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.filter(Boolean).length"
)


def settings_for(url, **gate):
    cameras = {"gate": {"url": url, "ignore": ["frozen"], "zones": {MARKUP: ZONE | {"alerts": LIMITS}}} | gate}
    return {"timezone": "Asia/Kolkata", "history": {"stills": "1d"}, "cameras": cameras}


@pytest.fixture(scope="module")
def station(tmp_path_factory, crowd):
    folder = tmp_path_factory.mktemp("station")
    with MjpegCamera(crowd.rgb, fps=1) as camera:
        settings = settings_for(camera.url)
        simulate_week(site_from(settings | {"data_dir": folder / "crowdgauge-data"}), time.time())
        with Station(folder, {key: settings[key] for key in ("timezone", "history")}) as station, station.proxy:
            station.use(settings)
            station.camera = camera
            yield station


def test_a_manager_finds_last_weeks_crowd_and_plays_it_back(station, person):
    person.visit(station, "history", user="vic")
    expect(person.find("main")).to_contain_text("is simulated")
    person.field("Place").select_option(label=f"gate / {MARKUP}")
    person.press("Week")
    expect(person.find(".long-chart figcaption")).to_contain_text("steps of 10 min")
    expect(hours := person.find(".week-table tbody td")).to_have_count(7 * 24)
    peaks = [float(text.replace("\N{EN DASH}", "0")) for text in hours.all_inner_texts()]
    assert max(peaks[8::24]) > 10 * max(peaks[3::24]) > 0
    person.looks("history")
    with person.page.expect_download() as download:
        person.press("Download CSV")
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["zone"]) == (7 * 1440 + 1, MARKUP)
    assert sum(row["max"] == "" for row in rows) >= 179  # the camera was blind for three hours

    person.press("Alert log")
    person.field("Level").select_option("critical")
    expect(person.find("tbody tr")).to_have_count(1)
    expect(person.find("tbody tr")).to_contain_text(re.compile("17:5.*Simulated operator.*after 25 s.*all clear", re.S))
    person.looks("alert-log")
    person.press(person.find("tbody a"))
    expect(person.find("h1")).to_have_text(f"gate / {MARKUP}")
    expect(person.find(".events .badge")).to_have_text(["warning", "seen", "critical", "warning", "all clear"])
    wait_for(lambda: person.find(".scene canvas").evaluate(COLOURED_PIXELS) > 100)
    began = person.find(".player time").inner_text()
    person.press("Play")
    expect(person.find(".player time")).not_to_have_text(began)
    person.press("Pause")
    person.looks("incident")


def test_a_typed_time_is_the_sites_and_dragging_looks_closer(station, arrive):
    person = arrive(DESK)
    person.visit(station, "history", user="vic")
    person.fill({"From": "2021-03-05T18:00", "To": "2021-03-05T19:00"})
    with person.page.expect_response(re.compile("history/chart.*from=2021")) as response:
        person.press("Show")
    assert response.value.json()["times"][0] == 1_614_947_400
    expect(person.find(".long-chart figcaption")).to_contain_text("steps of 10 s")
    box = person.find(".u-over").bounding_box()
    person.page.mouse.move(box["x"] + box["width"] / 2 + 2, box["y"] + 50)
    person.page.mouse.down()
    person.page.mouse.move(box["x"] + box["width"] * 0.75 + 2, box["y"] + 50, steps=3)
    person.page.mouse.up()
    expect(person.field("From")).to_have_value("2021-03-05T18:30")
    person.fill({"To": "2021-03-01T19:00"})
    person.press("Show")
    expect(person.find("[role=alert]")).to_contain_text("is not before")


def test_set_up_says_how_often_a_limit_would_have_fired(station, arrive):
    person = arrive(DESK)
    person.visit(station, "setup/gate")
    person.press(re.compile("Zones"))
    trial = person.find(".limit-form.critical .limit-trial")
    expect(trial).to_contain_text(re.compile(r"Would have fired once last week, for \d+ minutes"))
    expect(person.find(".limit-form.warning .limit-trial")).to_contain_text("A usual day peaks at 1")
    person.looks("limit-trial")
    person.fill({"critical people limit": 900})
    expect(trial).to_have_text("Would not have fired last week.")
    viewer = {"Authorization": "Bearer a-viewer-token-0123"}
    assert answer(station, "/api/history/trial?camera=gate&zone=all", {"warning": {"people": 1}}, **viewer) == 403


def test_a_live_alert_is_played_over_the_scene_with_the_change_that_caused_it(station, arrive):
    station.use(settings_for(station.camera.url, alerts={"critical": {"people": 9} | QUICK}))
    [incident] = wait_for(lambda: station.get("v1/incidents?zone=all&from=5m")["incidents"])
    person = arrive(DESK)
    person.visit(station, f"incident/{incident['id']}")
    expect(person.find(".events")).to_contain_text("the config file")
    person.field("Time").press("End")
    expect(person.find(".scene img")).to_have_count(2)
    wait_for(lambda: person.find(".scene img").last.evaluate("image => image.naturalWidth") == 640)
    wait_for(lambda: person.find(".scene canvas").evaluate(COLOURED_PIXELS) > 100)
    person.looks("live-incident")
    person.field("Time").press("Home")
    expect(person.find(".scene")).to_contain_text("No density map")
    person.looks("outline")
