"""Setting a site up in the browser."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from counting.pictures import read_picture
from crowdgauge.config.camera import CalibrationConfig
from crowdgauge.simulator.floor_plan import marks_of
from tests.console.person import DESK, LAPTOP, PHONE, only_at
from tests.console.station import ADMIN, answer
from tests.support.cameras import LENS, MjpegCamera
from tests.support.needs import need_data
from tests.support.processes import wait_for
from tests.support.product import invoke

RECTANGLE = [(7, 12), (13, 12), (13, 19), (7, 19)]
MIDDLE = [(8, 13), (12, 13), (12, 18), (8, 18)]


def save(person):
    person.press("Save")
    person.sees(".save-bar .saved", "Saved")


def test_an_installer_goes_from_an_address_to_an_acknowledged_density_alert(station, person, camera):
    name = f"hall-{person.seat.width}"
    station.use({"cameras": None}, "# our station\n")
    person.visit(station)
    person.looks("no-cameras")
    person.press("Add camera")
    person.fill({"Name": name, "Stream address": "/etc/hostname"})
    person.press("Add")
    person.sees("[role=alert]", "must start with rtsp://")
    person.fill({"Stream address": camera.url})
    person.press("Add")

    person.fill({"Near side, m": 6, "Depth, m": 7, "Camera height, m": 6.5})
    person.press("Mark the rectangle")
    person.mark(marks_of(LENS, RECTANGLE))
    expect(person.find("polyline.person")).to_have_count(5)
    expect(person.find("main")).to_contain_text(re.compile(r"Beyond \d\d m .* too flat", re.DOTALL))
    expect(person.find("main")).to_contain_text(re.compile(r"camera 8\.\d m\s+along the floor from point 1"))
    assert person.find("polyline.grid").count() > 20
    person.looks("calibration")

    person.press("Zones")
    person.press("Draw on the floor")
    person.mark(marks_of(LENS, MIDDLE))
    person.sees(person.control("Finish"))
    person.looks("drawing")
    person.press("Finish")
    person.fill({"Zone name": "middle", "critical density limit": 1.5, "critical hold": "soon"})
    person.press("Masks")
    person.press("Draw a mask")
    person.mark([(0.02, 0.02), (0.15, 0.02), (0.15, 0.2)])
    person.press("Finish")
    person.looks("masks")
    person.press("Save")
    person.sees("[role=alert]", 'Zone "middle", critical limit, held for: expected a duration')
    expect(person.field("critical hold")).to_be_focused()
    person.looks("refusal")
    assert "zones" not in station.config.read_text()
    person.fill({"critical hold": "1s"})
    expect(person.find(".zone-card.open .area")).to_have_text(re.compile(r"(19|20)\.\d m²"))
    save(person)

    person.press("Watch")
    person.press(f"Acknowledge {name}, middle")
    person.press("Confirm")
    expect(person.find(".zone-row.critical")).to_contain_text("Acknowledged by ada")
    expect(person.find(".chart .limit.critical")).to_have_count(1)
    expect(person.find("section", "Alert history")).to_contain_text("limit 1.5")
    person.looks("camera")
    assert (station.metric("zone_alert_level", camera=name, zone="middle"), camera.connections) == (2, 1)
    assert station.config.read_text().startswith("# our station\n")
    assert len(station.saved(name)["masks"]) == 1
    areas = json.loads(invoke("check", station.config, "--json").stdout)["cameras"][name]["zones"]
    assert areas["middle"]["area_m2"] == pytest.approx(20, rel=0.05)


@only_at(DESK)
def test_a_sideways_camera_is_unknown_until_it_is_turned_in_set_up(station, person):
    upright, name = read_picture(need_data("Mall/frames/seq_000001.jpg")), f"mall-{person.seat.width}"  # 29 people
    with MjpegCamera(np.rot90(upright).copy(), fps=3) as camera:
        station.use(
            {"cameras": {name: {"url": camera.url, "ignore": ["frozen"], "masks": [[[0, 0], [0.1, 0], [0, 0.2]]]}}}
        )
        person.visit(station, f"camera/{name}")
        expect(person.find(".cover")).to_contain_text('sideways, so people are missed; set "rotate: 90"')
        assert (station.metric("camera_unknown", reason="rotated"), station.metric("camera_people")) == (1, None)
        person.press("Set up")
        person.press("Turn right")
        save(person)
        assert wait_for(lambda: station.metric("camera_people")) == pytest.approx(29, abs=8)
    assert (station.saved(name)["rotate"], station.saved(name)["masks"]) == (90, [[[1, 0], [1, 0.1], [0.8, 0]]])


def calibration(depth=7):
    floor = [[0, 0], [6, 0], [6, depth], [0, depth]]
    marks = np.round(marks_of(LENS, RECTANGLE), 4).tolist()
    points = [{"image": image, "floor": spot} for image, spot in zip(marks, floor, strict=True)]
    return {"size": [1024, 576], "height": 6.5, "points": points}


def test_what_is_on_the_screen_is_saved_and_floor_zones_stay_where_they_were_drawn(station, person, camera):
    zone = {"floor": [[1, 1], [5, 1], [5, 6], [1, 6]]}
    station.use({"cameras": {"hall": {"url": camera.url, "calibration": calibration(), "zones": {"middle": zone}}}})
    person.visit(station, "setup/hall")
    expect(person.find(".zone-card.open .area")).to_have_text(re.compile(r"(19|20)\.\d m²"))
    drawn = station.get("outlines?camera=hall")["zones"][0]["outline"]
    person.press("Calibration")
    person.fill({"Camera height, m": 65})
    person.press("Save")
    person.sees("[role=alert]", "Calibration")
    person.looks("calibration-refused")
    person.fill({"Near side, m": 6.6, "Depth, m": 7.7, "Camera height, m": 7.15})
    save(person)
    assert station.saved("hall")["calibration"]["points"][2]["floor"] == [6.6, 7.7]
    assert np.allclose(station.saved("hall")["zones"]["middle"]["floor"], np.multiply(zone["floor"], 1.1), atol=0.02)
    assert np.allclose(station.get("outlines?camera=hall")["zones"][0]["outline"], drawn, atol=0.002)


@only_at(PHONE)
def test_lengths_in_feet_are_flagged_before_saving_and_shown_up_by_measuring_a_person(station, person, camera):
    station.use({"cameras": {"hall": {"url": camera.url, "calibration": calibration()}}})
    before = station.config.read_text()
    person.visit(station, "setup/hall")
    person.press("Measure a person")
    solved = CalibrationConfig.model_validate(calibration()).solve()
    person.mark([solved.outline([(3, 0)], height)[0].tolist() for height in (1.75, 0)])
    expect(person.find(".note.ok")).to_contain_text(re.compile(r"They measure 1\.[678]\d m"))
    person.fill({"Near side, m": 19.7, "Depth, m": 23, "Camera height, m": 21.3})
    expect(person.find(".note.warning", "They measure")).to_contain_text("That fits feet")
    person.press("Save")
    person.sees("dialog .note", "If the lengths are in feet")
    person.looks("doubtful")
    person.press("Cancel")
    assert station.config.read_text() == before


@pytest.mark.parametrize(
    ("mistake", "named"),
    [
        (calibration() | {"height": 21.3}, "if the height is in feet"),
        (calibration() | {"height": 5}, r"put the camera 6\.\d m up"),
        (calibration(depth=14), r"view \d+° wide.*check the depth"),
        (calibration() | {"points": [
            point | {"image": calibration()["points"][index - 3]["image"]}
            for index, point in enumerate(calibration()["points"])
        ]}, "sides swapped|corners do not run"),
    ],
)  # fmt: skip
def test_a_doubtful_calibration_is_explained(station, mistake, named):
    station.use({"cameras": {}})
    answer(station, "/api/calibration", {"calibration": mistake}, **ADMIN)
    assert re.search(named, station.said.decode())


SCHEDULED = """timezone: Europe/London
cameras:
  hall:
    url: URL
    zones:
      # agreed with the fire officer
      stairs:  # the narrow ones
        polygon: [[0.2, 0.2], [0.6, 0.2], [0.6, 0.8]]
        alerts:
          warning:
            people: 500
            clear: 300
            schedule:
              - {days: [sat], from: "13:00", to: "18:00", people: 700}  # match days
"""


@pytest.fixture
def scheduled(station, camera):
    station.use({}, SCHEDULED.replace("URL", camera.url))


@only_at(PHONE, LAPTOP)
def test_limits_schedules_and_a_new_name_are_saved_as_typed_and_nothing_else_is_lost(station, person, scheduled):
    person.visit(station, "setup/hall")
    period = person.page.get_by_role("group", name="warning period 1")
    expect(person.field("People", period)).to_have_value("700")
    expect(person.field("sat", period)).to_be_checked()
    person.fill({"Zone name": "north stairs", "warning people limit": "5OO"})
    person.press("Save")
    person.sees("[role=alert]", 'Zone "north stairs", warning limit, people')
    person.fill({"warning people limit": 550, "critical people clears at": 600, "critical people limit": 800})
    person.page.keyboard.press("Enter")
    person.press(person.field("sun", period))
    person.fill({"People": 750}, period)
    person.looks("schedule")
    person.drag((0.6, 0.8), (0.7, 0.9))
    assert "not saved" in person.declines(lambda: person.press("Watch"))
    assert "north stairs" not in station.config.read_text()
    save(person)

    zone = station.saved("hall")["zones"]["north stairs"]
    periods = [{"days": ["sat", "sun"], "from": "13:00", "to": "18:00", "people": 750}]
    assert zone["alerts"] == {
        "warning": {"people": 550, "clear": 300, "schedule": periods},
        "critical": {"people": 800, "clear": 600},
    }
    assert np.allclose(zone["polygon"], [[0.2, 0.2], [0.6, 0.2], [0.7, 0.9]], atol=0.006)
    text = station.config.read_text()
    assert "# agreed with the fire officer\n      north stairs:  # the narrow ones" in text and "# match days" in text
    changes = station.get("activity")["entries"][0]["changes"]
    assert {"key": "zones.north stairs.alerts.warning.people", "before": "500", "after": "550"} in changes


@only_at(PHONE)
def test_a_second_admins_save_loses_neither_ones_work(station, person, scheduled):
    person.visit(station, "setup/hall")
    person.fill({"warning hold": "9s"})
    theirs = station.get("settings?camera=hall")
    theirs["settings"]["zones"]["stairs"]["alerts"]["critical"] = {"people": "900"}
    assert answer(station, "/api/settings?camera=hall", theirs, **ADMIN) == 200
    person.press("Save")
    person.sees(".save-bar .note", "someone else changed this camera")
    expect(person.field("critical people limit")).to_have_value("900")
    person.looks("merged")
    save(person)
    alerts = station.saved("hall")["zones"]["stairs"]["alerts"]
    assert (alerts["warning"]["hold"], alerts["critical"]) == ("9s", {"people": 900})
