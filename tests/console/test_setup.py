"""Setting a site up in the browser."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from counting.pictures import read_picture
from crowdgauge.simulator.floor_plan import marks_of
from tests.support.cameras import LENS, MjpegCamera
from tests.support.needs import need_data
from tests.support.processes import wait_for
from tests.support.product import crowdgauge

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
    areas = json.loads(crowdgauge("check", station.config, "--json").stdout)["cameras"][name]["zones"]
    assert areas["middle"]["area_m2"] == pytest.approx(20, rel=0.05)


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
