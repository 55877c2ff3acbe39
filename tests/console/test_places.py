"""Plans, areas and the site map in the browser."""

import base64
import contextlib
import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from crowdgauge.demo.drawing import HALL, PLAN_HEIGHT_M, PLAN_WIDTH_M, draw_plan, on_plan
from crowdgauge.simulator.floor_plan import marks_of, standing_crowd
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.overlapping import calibration_settings, pinholes, visible_spots
from crowdgauge.simulator.renderer import Renderer
from tests.console.person import DESK, PHONE
from tests.console.station import ADMIN, answer
from tests.support.cameras import MjpegCamera
from tests.support.plan_rig import people_in, plan_settings
from tests.support.processes import wait_for
from tests.support.receiver import Webhook

PAIR = pinholes(2)
PLATFORM = [(5, 8), (15, 8), (15, 20), (5, 20)]
LIGHT = {"ignore": ["frozen"], "fps": 0.5}


@pytest.fixture(scope="module")
def scene():
    rng = np.random.default_rng(0)
    hall, crowd = Hall(rng), standing_crowd(1, (6, 9), (14, 19), rng)
    return hall, crowd, {name: Renderer(hall, pinhole).paint(crowd).rgb for name, pinhole in PAIR.items()}


@pytest.fixture
def cameras(scene):
    with contextlib.ExitStack() as stack:
        yield {name: stack.enter_context(MjpegCamera(rgb, fps=2)) for name, rgb in scene[2].items()}


@pytest.fixture
def webhook():
    with Webhook() as webhook:
        yield webhook


def plain(settings):
    return json.loads(json.dumps(settings))


def in_drawing(spots):
    return np.divide(on_plan(spots), (PLAN_WIDTH_M, PLAN_HEIGHT_M))


def click(person, side, points):
    """In the picture (0) or on the plan (1)."""
    picture = person.find(".stage img").nth(side)
    expect(person.find(".stage img")).to_have_count(2)
    for x, y in points:
        box = picture.bounding_box()
        person.page.mouse.click(box["x"] + x * box["width"], box["y"] + y * box["height"])


def save(person):
    person.press("Save")
    person.sees(".save-bar .saved", "Saved")


def test_an_installer_goes_from_a_drawing_to_an_area_that_counts_each_person_once(
    station, arrive, scene, cameras, tmp_path
):
    (hall, crowd, _), person, middle = scene, arrive(DESK), [(8, 15), (12, 15), (12, 19), (8, 19)]
    surveyed = {"calibration": calibration_settings(PAIR["camera-2"], None), "zones": {"middle": {"floor": middle}}}
    listed = {"camera-1": cameras["camera-1"].url, "camera-2": {"url": cameras["camera-2"].url} | surveyed}
    station.use(plain({"defaults": LIGHT, "cameras": listed}), "# our station\n")
    draw_plan(hall, drawing := tmp_path / "level 0.png")
    (not_a_picture := tmp_path / "plan.pdf").write_text("%PDF-1.7")

    person.visit(station, "plans")
    person.press("Add plan")
    person.fill({"Name": "level-0"})
    person.field("Drawing").set_input_files(not_a_picture)
    person.press("Add")
    person.sees("[role=alert]", "export a PDF")
    person.field("Drawing").set_input_files(drawing)
    person.press("Add")
    person.press("Mark a known distance")
    person.mark(in_drawing([(0, 0), (0, 30)]))
    person.fill({"That distance, m": "30"})
    person.looks("plan-scale")
    save(person)
    assert float(station.saved()["plans"]["level-0"]["width"]) == pytest.approx(PLAN_WIDTH_M, abs=0.15)

    person.press("Cameras")
    person.press("Place camera-1")
    spots = visible_spots(PAIR["camera-1"])
    click(person, 0, marks_of(PAIR["camera-1"], spots))
    person.fill({"Camera height, m": 8})
    click(person, 1, in_drawing([spots[1], spots[0], *spots[2:]]))
    person.sees("[role=alert]", "Calibration")
    for _ in spots:
        person.press(person.control("Undo").last)
    click(person, 1, in_drawing(spots))
    expect(person.find(".footprint.lit")).to_have_count(1)
    person.looks("placing")
    person.press("Save")

    person.press("Cameras")
    person.press("Place camera-2")
    click(person, 1, in_drawing(visible_spots(PAIR["camera-2"])[:2]))
    expect(person.find(".footprint")).to_have_count(2)
    person.press("Save")
    person.press("Walls")
    zone = station.saved("camera-2")["zones"]["middle"]["floor"]
    assert np.array(zone, float) == pytest.approx(np.array(on_plan(middle)), abs=0.25)

    person.press("Draw a wall")
    person.mark(in_drawing(HALL))
    person.press("Areas")
    person.press("Draw an area")
    person.mark(in_drawing(PLATFORM))
    person.press("Finish")
    person.fill({"Area name": "platform <4>", "critical people limit": 60, "critical hold": "1s"})
    expect(person.find(".zone-heading")).to_contain_text(re.compile(r"1[12]\d m², 100% seen"))
    person.looks("drawing-an-area")
    save(person)
    assert station.config.read_text().startswith("# our station\n")
    assert len(station.saved()["plans"]["level-0"]["walls"][0]) == 5

    person.go("")
    person.sees(".area-label.critical", "platform <4>")
    assert wait_for(lambda: station.metric("area_people")) == pytest.approx(people_in(crowd, PLATFORM), rel=0.08)
    person.looks("site-map")
    person.press("Camera camera-2")
    person.sees("h1", "camera-2")


def test_an_operator_sees_blind_floor_and_a_lower_bound_and_acknowledges_an_area(station, arrive, cameras):
    settings = plan_settings(PAIR, alerts={"warning": {"people": 30, "hold": "1s"}}) | {"defaults": LIGHT}
    for name, camera in cameras.items():
        settings["cameras"][name]["url"] = camera.url
    cameras["camera-2"].show(None)
    station.use(plain(settings))
    person = arrive(PHONE)
    person.visit(station, user="olga")
    person.sees(".area-label.warning", "at least")
    person.sees(person.control("Camera camera-2, blind"))
    expect(person.find(".blind-floor image")).to_have_count(1)
    person.looks("partly-blind")
    person.press(person.find(".area-label"))
    person.sees("h1", re.compile("^area"))
    person.sees(".zone-row", re.compile(r"At least \d\d, 1 of 2 cameras, 58% of the floor"))
    person.press("Acknowledge area")
    person.press("Confirm")
    expect(person.find(".events")).to_contain_text("acknowledged by olga")
    person.looks("area")

    person.page.context.set_offline(True)
    expect(person.find(".area-label.warning")).to_contain_text("unknown")
    expect(person.find("image.heat")).to_have_count(0)


def test_a_sum_refuses_overlapping_parts_and_follows_renames(station, arrive, webhook):
    settings = plan_settings(PAIR) | {"webhook": {"url": webhook.url, "areas": "area"}}
    settings["cameras"] = {name: camera | {"url": "absent.mp4"} for name, camera in settings["cameras"].items()}
    station.use(plain(settings | {"cameras": settings["cameras"] | {"shop": "absent.mp4"}}))
    person = arrive(DESK)
    person.visit(station, "sum")
    person.fill({"Name": "building"})
    for part in ("area", "camera-1 · whole picture", "shop · whole picture"):
        person.press(person.field(part))
    person.press("Save")
    person.sees("[role=alert]", "counted twice")
    person.press(person.field("camera-1 · whole picture"))
    person.looks("sum")
    person.press("Save")
    person.sees("h1", re.compile("^building"))

    person.go("plan/hall?area=area")
    person.fill({"Area name": "platform"})
    save(person)
    assert (station.saved()["areas"]["building"]["areas"], station.saved()["webhook"]["areas"]) == (["platform"],) * 2
    person.press("Remove area")
    person.sees("[role=alert]")


def test_only_an_uploaded_picture_can_be_a_plans_drawing(station):
    station.use({"cameras": None, "plans": {"hall": None}})
    draft = station.get("places")
    draft["settings"]["plans"]["hall"] = {"image": "site.yaml", "width": 10}
    assert answer(station, "/api/places", draft, **ADMIN) == 400
    page = base64.b64encode(b"<svg xmlns='http://www.w3.org/2000/svg'/>").decode()
    assert answer(station, "/api/places/drawing", {"content": page}, **ADMIN) == 400

    station.use({"cameras": None, "plans": {"hall": {"image": "site.yaml", "width": 10}}})
    assert answer(station, "/api/plan/drawing?plan=hall", **ADMIN) == 404
    assert "not a PNG" in station.get("plan?plan=hall")["doubts"][0]
