"""Lines and limits on movement, from set-up to the camera's page."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from counting.sizing import Size
from crowdgauge.simulator.clip import CameraKind, write_clip
from crowdgauge.simulator.floor_plan import marks_of
from crowdgauge.simulator.trajectories import walked_frames
from tests.console.person import PHONE
from tests.motion.scenes import LENS, SQUARE, calibration, renderer, stream


@pytest.fixture(scope="module")
def corridor(tmp_path_factory):
    """Three lanes come toward the camera, and one goes away."""
    people = stream(-1.2, (8.5, 9.5, 10.5), 1.2) + stream(1.2, (11.5,), 1.2)
    frames = walked_frames(people, renderer(LENS), np.arange(0, 8, 0.1), np.random.default_rng(0))
    write_clip(path := tmp_path_factory.mktemp("video") / "corridor.mp4", frames, CameraKind(Size(*LENS.size), fps=10))
    return path


def test_an_installer_draws_a_line_and_sets_a_limit_and_sees_arrows_totals_and_the_alert(station, arrive, corridor):
    person, name = arrive(PHONE), "corridor"
    camera = {"url": str(corridor), "calibration": calibration(), "zones": {"middle": {"floor": SQUARE}}}
    station.use({"cameras": {name: camera}})
    person.visit(station, f"setup/{name}")
    person.press("Add a warning limit on movement")
    person.fill({"warning counterflow limit": "15", "warning hold": "1s"})
    person.press(person.field("A stalled crowd is a warning"))
    person.press("Movement")
    person.press("Draw a line on the floor")
    person.mark(marks_of(LENS, [(12.5, 14), (7.5, 14)]))
    person.fill({"Line name": "gate"})
    person.press("Swap directions")
    person.looks("lines")
    person.press("Save")
    person.sees("[role=alert]", "counterflow: expected a share below one half")
    expect(person.field("warning counterflow limit")).to_be_focused()
    person.fill({"warning counterflow limit": "15%"})
    person.looks("movement-limits")
    person.press("Save")
    person.sees(".save-bar .saved", "Saved")

    saved = station.saved(name)
    assert saved["zones"]["middle"]["alerts"] == {"warning": {"counterflow": "15%", "stalled": True, "hold": "1s"}}
    assert np.array(saved["lines"]["gate"]["floor"]) == pytest.approx(np.array([[7.5, 14], [12.5, 14]]), abs=0.1)
    assert "motion" not in saved

    person.press("Watch")
    expect(person.find(".zone-row.warning")).to_contain_text("of 0.15 counterflow")
    expect(person.find(".events")).to_contain_text("walk against the main direction, limit 15%")
    panel = person.find("section[aria-label=Movement]")
    expect(panel.locator("tr", has_text="middle")).to_contain_text(re.compile(r"1\.[12]\d m/s"))
    expect(panel.locator("td[data-heading=Forward] b")).to_have_text(re.compile(r"[1-9]\d+"))
    expect(person.find("path.motion").nth(5)).to_be_attached()
    expect(person.find(".layer text", "gate")).to_be_attached()
    person.looks("movement")
    [line] = station.get(f"movement?camera={name}")["lines"]
    assert line["status"]["forward"] > 2 * line["status"]["backward"] > 0
    assert station.metric("line_crossings_total", camera=name, line="gate", direction="forward") >= 10
    assert station.metric("zone_speed_meters_per_second", camera=name, zone="middle") == pytest.approx(1.2, rel=0.15)
