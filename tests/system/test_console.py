"""The console in Chromium, and its doors."""

import json
import re
from http.client import HTTPConnection

import numpy as np
import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from counting.pictures import from_jpeg, read_picture
from crowdgauge.retraining.frame_store import FrameStore
from crowdgauge.simulator.floor_plan import marks_of
from tests.support.cameras import LENS, MjpegCamera
from tests.support.needs import need_data, need_program
from tests.support.processes import wait_for
from tests.support.product import QUICK, Site, crowdgauge

QUIET_BROWSER = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
TOKENS = {"viewer_token": "a-viewer-token-0123", "admin_token": "an-admin-token-0123"}
RECTANGLE = [(7, 12), (13, 12), (13, 19), (7, 19)]


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=45_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need_program("chromium"), args=QUIET_BROWSER)


@pytest.fixture
def page(browser):
    page, errors, hosts = browser.new_page(viewport={"width": 1500, "height": 950}), [], set()
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: hosts.add(re.search(r"//([^:/]+)", request.url)[1]))
    yield page
    page.close()
    assert (errors, hosts) == ([], {"127.0.0.1"})


@pytest.fixture
def camera(crowd):
    with MjpegCamera(crowd.rgb, fps=3) as camera:
        yield camera


def click_picture(page, points):
    picture = page.locator(".picture")
    box = picture.bounding_box()
    for x, y in points:
        picture.click(position={"x": x * box["width"], "y": y * box["height"]})


def test_an_operator_goes_from_an_address_to_an_acknowledged_density_alert(tmp_path, page, camera):
    site = Site(tmp_path, {})
    site.config.write_text("# our station\ncameras: {}\n")
    with site:
        page.goto(site.url)
        page.get_by_role("link", name="Add camera").click()
        page.get_by_label("Name", exact=True).fill("hall")
        page.get_by_label("Stream address").fill("/etc/hostname")
        page.get_by_role("button", name="Add").click()
        expect(page.locator("main .error")).to_contain_text("must start with rtsp://")
        page.get_by_label("Stream address").fill(camera.url)
        page.get_by_role("button", name="Add").click()

        expect(page.locator(".picture:not(.blank):not(.blind)")).to_be_visible()
        for label, metres in (("Near side", 6), ("Depth", 7), ("Camera up", 6.5)):
            page.get_by_label(label).fill(str(metres))
        page.get_by_role("button", name="Mark the rectangle").click()
        click_picture(page, marks_of(LENS, RECTANGLE))
        expect(page.locator("polyline.person")).to_have_count(5)
        expect(page.locator(".prompt")).to_contain_text(re.compile(r"Beyond \d\d m .* too flat"))
        assert page.locator("polyline.grid").count() > 20

        page.get_by_label("New zone").fill("middle")
        page.get_by_role("button", name="Draw on the floor").click()
        click_picture(page, marks_of(LENS, [(8, 13), (12, 13), (12, 18), (8, 18)]))
        page.get_by_role("button", name="Finish").click()
        zone = page.get_by_role("group", name="middle")
        zone.get_by_label("critical unit").select_option("density")
        zone.get_by_label("critical limit").fill("1.5")
        zone.get_by_label("critical hold").fill("soon")
        page.get_by_role("button", name="Draw a mask").click()
        click_picture(page, [(0.02, 0.02), (0.15, 0.02), (0.15, 0.2)])
        page.get_by_role("button", name="Finish").click()
        page.get_by_role("button", name="Save").click()
        expect(page.locator("main .error")).to_contain_text("expected a duration")
        assert "zones" not in site.config.read_text()
        zone.get_by_label("critical hold").fill("1s")
        page.get_by_role("button", name="Save").click()

        page.get_by_role("button", name="Acknowledge").click()
        page.get_by_label("Your name").fill("night shift")
        page.get_by_role("button", name="Confirm").click()
        expect(page.locator("tr.critical")).to_contain_text("Acknowledged by night shift")
        expect(page.locator(".chart .limit.critical")).to_have_count(1)
        expect(page.locator("section", has_text="Alert history")).to_contain_text("limit 1.5")
        assert (site.metric("zone_alert_level", zone="middle"), camera.connections) == (2, 1)

    assert site.config.read_text().startswith("# our station\n")
    assert len(yaml.safe_load(site.config.read_text())["cameras"]["hall"]["masks"]) == 1
    areas = json.loads(crowdgauge("check", site.config, "--json").stdout)["cameras"]["hall"]["zones"]
    assert areas["middle"]["area_m2"] == pytest.approx(20, rel=0.05)


def test_a_sideways_camera_is_unknown_until_it_is_turned_in_set_up(tmp_path, page):
    upright = read_picture(need_data("Mall/frames/seq_000001.jpg"))  # 29 people
    with MjpegCamera(np.rot90(upright).copy(), fps=3) as camera:
        settings = {"url": camera.url, "ignore": ["frozen"], "masks": [[[0, 0], [0.1, 0], [0, 0.2]]]}
        with Site(tmp_path, {"cameras": {"hall": settings}}) as site:
            page.goto(f"{site.url}/#/camera/hall")
            page.get_by_role("link", name="Set up").click()
            expect(page.locator(".cover")).to_contain_text('sideways, so people are missed; set "rotate: 90"')
            assert (site.metric("camera_unknown", reason="rotated"), site.metric("camera_people")) == (1, None)
            page.get_by_role("button", name="Turn right").click()
            expect(page.locator(".picture:not(.blank):not(.blind)")).to_be_visible()
            assert site.metric("camera_people") == pytest.approx(29, abs=8)
    saved = yaml.safe_load(site.config.read_text())["cameras"]["hall"]
    assert (saved["rotate"], saved["masks"]) == (90, [[[1, 0], [1, 0.1], [0.8, 0]]])


def test_the_overview_is_worst_first_and_never_green_when_blind(tmp_path, page, camera):
    hostile = '<img src=x onerror="alert(1)">'
    with MjpegCamera(None) as dead:
        cameras = {
            "calm": {"url": camera.url, "alerts": {"warning": {"people": 900}}},
            hostile: {"url": dead.url, "alerts": {"warning": {"people": 900}}},
            "busy": {"url": camera.url, "alerts": {"warning": {"people": 9} | QUICK}},
        }
        with Site(tmp_path, {"cameras": cameras, "console": TOKENS}) as site:
            page.goto(site.url)
            page.get_by_label("Viewer or admin token").fill(TOKENS["viewer_token"])
            page.get_by_role("button", name="Sign in").click()
            expect(page.locator(".zones .badge")).to_have_text(["warning", "unknown", "ok"])
            expect(page.locator(".zones a")).to_have_text(["busy", hostile, "calm"])
            expect(page.locator("#tally")).to_contain_text("2 of 3 zones measured")
            expect(page.locator("tr.unknown")).to_contain_text(re.compile(r"Unknown: \w+"))
            expect(page.get_by_role("link", name="Add camera")).to_be_hidden()
    expect(page.locator("#notices")).to_contain_text("No connection")
    expect(page.locator(".zones .badge")).to_have_text(["warning", "unknown", "unknown"])


def answer(site, path, body=None, **headers):
    connection = HTTPConnection("127.0.0.1", site.port, timeout=60)
    headers = {name.replace("_", "-"): value for name, value in headers.items()} | {"Content-Type": "application/json"}
    connection.request("GET" if body is None else "POST", path, body and json.dumps(body), headers)
    response = connection.getresponse()
    site.said = response.read()
    connection.close()
    return response.status


NEW_CAMERA = {"name": "x", "url": "rtsp://127.0.0.1:99999/s", "password": "hunter2"}  # never valid, so never contacted


def test_on_loopback_other_web_pages_are_kept_out(tmp_path, camera):
    with Site(tmp_path, {"cameras": {"c": camera.url}}) as site:
        wait_for(lambda: answer(site, "/api/picture?camera=c") == 200)
        assert answer(site, "/api/picture?camera=c", Host=f"rebound.example:{site.port}") == 403
        assert answer(site, "/api/picture?camera=c", Sec_Fetch_Site="cross-site") == 403
        assert answer(site, "/api/site", X_Forwarded_For="192.0.2.9") == 403
        assert answer(site, "/api/cameras", NEW_CAMERA, Origin="http://other.example") == 403
        assert answer(site, "/api/cameras", {}, Content_Length=str(10**9)) == 413
        for body in (NEW_CAMERA, {"password": "hunter2"}):
            assert (answer(site, "/api/cameras", body, Origin=site.url), b"hunter2" in site.said) == (400, False)


def test_tokens_give_their_roles_and_metrics_stay_open(tmp_path, camera):
    viewer, admin = ({"Authorization": f"Bearer {token}"} for token in TOKENS.values())
    login = {"url": camera.url, "username": "me", "password": "hunter2"}
    with Site(tmp_path, {"cameras": {"c": login}, "console": TOKENS}) as site:
        assert [answer(site, path) for path in ("/metrics", "/healthz", "/api/site", "/api/picture?camera=c")] == [
            200,
            200,
            401,
            401,
        ]
        assert [
            answer(site, "/api/site", **each)
            for each in (viewer, {"Authorization": "Bearer x"}, {"Cookie": "crowdgauge="})
        ] == [200, 401, 401]
        assert [answer(site, "/api/settings?camera=c", **each) for each in (viewer, admin)] == [403, 200]
        assert b"hunter2" not in site.said


def test_on_any_other_address_the_console_starts_closed():
    from fastapi import HTTPException, Request

    from crowdgauge.config.site import site_from
    from crowdgauge.console.access import Access

    request = Request({"type": "http", "path": "/", "headers": [(b"host", b"localhost:8470")]})
    assert Access(site_from({"cameras": {}})).viewer(request) == "admin"
    with pytest.raises(HTTPException, match="admin_token"):
        Access(site_from({"listen": "0.0.0.0:8470", "cameras": {}})).viewer(request)


def test_an_admin_labels_a_harvested_frame_and_audits_the_model(tmp_path, page, camera, crowd):
    mask = {"masks": [[[0, 0], [0.1, 0], [0.1, 0.2], [0, 0.2]]], "input_pixels": 1024 * 576}
    settings = {"retraining": {"harvest": True, "every": 1}, "cameras": {"<b>hall": {"url": camera.url} | mask}}
    frame_store = FrameStore(tmp_path / "crowdgauge-data")
    with Site(tmp_path, settings) as site:
        [frame] = wait_for(frame_store.frames)
        assert from_jpeg(frame_store.jpeg(frame.id))[:100, :90].std() < 1
        page.goto(site.url)
        page.get_by_role("link", name="Label").click()
        marks, picture = page.locator("circle.head"), page.locator(".marker image")
        expect(marks.first).to_be_attached()
        proposed = marks.count()
        assert (proposed, frame_store.labels()) == (pytest.approx(len(crowd.heads_xy), rel=0.2), {})

        marks.first.click(force=True)
        expect(marks).to_have_count(proposed - 1)
        page.keyboard.press("z")
        expect(marks).to_have_count(proposed)
        page.keyboard.press("c")
        box = picture.bounding_box()
        page.mouse.click(box["x"] + box["width"] / 4, box["y"] + box["height"] / 2)
        for key in ("+", "+", "Space", "Space"):  # zoom in, show the cursor in the middle, and mark a head there
            page.keyboard.press(key)
        assert picture.bounding_box()["width"] == pytest.approx(2.25 * box["width"], rel=0.01)
        page.keyboard.press("Enter")
        expect(page.locator("main")).to_contain_text("1 labelled, 0 waiting")
        assert frame_store.labels()[frame.id].ravel().tolist() == pytest.approx([256, 288, 512, 288], abs=2)

        page.get_by_role("link", name="Audit").click()
        row = page.get_by_role("row").filter(has_text="<b>hall")
        expect(row).to_contain_text(re.compile(r"\+\d\d+\.\d"))
        row.get_by_role("link").click()
        expect(marks).to_have_count(2)
