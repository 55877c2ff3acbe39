"""Adding, testing, changing and removing cameras."""

import hashlib
import re
import ssl
import stat

import pytest
from playwright.sync_api import expect

from counting.pictures import to_jpeg
from tests.console.person import DESK
from tests.console.station import ADMIN, CAMERA_VARIABLE, answer
from tests.support.cameras import MjpegCamera
from tests.support.clips import numbered_clip
from tests.support.logins import PASSWORD, USER, Guard
from tests.support.processes import wait_for
from tests.support.rtsp_camera import RtspCamera, pictures_of
from tests.support.servers import sign_own_certificate
from tests.support.web_camera import OnvifDevice, WebCamera


@pytest.fixture
def jpeg(crowd):
    return to_jpeg(crowd.rgb)


def test_a_camera_is_tested_before_it_is_saved_then_changed_taken_out_and_removed(station, person, jpeg):
    station.use({"cameras": {}})
    station.config.chmod(0o644)
    with WebCamera(lambda *_: jpeg, Guard("MD5")) as first, WebCamera(lambda *_: jpeg, Guard("MD5")) as second:
        person.visit(station, "add")
        address = {"Stream address": f"{first.url}/still.jpg"}
        person.fill({"Name": "gate", "Group": "North"} | address | {"User name": USER, "Password": "wrong"})
        person.press("Test")
        person.sees("[role=alert]", "refused the username or password")
        person.fill({"Password": PASSWORD})
        person.page.keyboard.press("Enter")
        person.sees(".note.ok", re.compile(r"1024.576 .* about 1\d\d people"))
        person.sees(".test-picture")
        person.looks("camera-test")
        person.press("Find a smaller stream")
        expect(person.find("main")).to_contain_text("no smaller stream of this view was found")
        assert station.saved()["cameras"] == {}
        person.press("Add")
        person.press("Name and connection")
        assert (station.saved("gate")["password"], stat.S_IMODE(station.config.stat().st_mode)) == (PASSWORD, 0o600)

        person.fill({"Name": "gate 100%", "Stream address": f"{second.url}/still.jpg"})
        person.press("Save")
        person.sees("[role=alert]", "Type the password again")
        person.looks("connection")
        assert second.connections == 0
        person.fill({"Password": f"${{{CAMERA_VARIABLE}}}"})
        person.press("Save")
        expect(person.find("h1")).to_have_text("gate 100%")
        expect(person.find(".zone-row .people")).to_be_visible()
        assert station.saved()["cameras"] == {
            "gate 100%": {"url": f"{second.url}/still.jpg", "username": USER, "group": "North"}
            | {"password": f"${{{CAMERA_VARIABLE}}}"}
        }

        person.press("Take out of service")
        person.fill({"Reason": "scaffolding"})
        person.looks("service-dialog")
        person.press("Take out")
        expect(person.find(".zone-row.out-of-service")).to_contain_text(re.compile("ada.*scaffolding|scaffolding.*ada"))
        person.looks("out-of-service")
        person.press("Put back in service")
        person.press("Put back")
        expect(person.find(".zone-row .people")).to_be_visible()

        person.press("Set-up")
        person.looks("cameras")
        person.press("Connection of gate 100%")
        person.press("Remove camera")
        person.press("Remove")
        expect(person.find("main")).to_contain_text("No cameras yet")
    person.go("activity")
    expect(person.find("tbody tr").first).to_contain_text(re.compile("ada.*removed the camera gate 100%"))
    person.looks("activity")
    assert PASSWORD not in str(station.get("activity"))


def test_a_host_and_a_login_are_enough_to_choose_among_a_recorders_streams(station, arrive, tmp_path):
    station.use({"cameras": {}})
    pictures = pictures_of(numbered_clip(tmp_path / "clip.ts", 50, gop_s=0.2))
    with RtspCamera(pictures, Guard("MD5")) as camera:
        offered = [("a", 192, 128, f"{camera.url}?channel=1"), ("b", 192, 128, f"{camera.url}?channel=2")]
        with OnvifDevice(offered) as recorder:
            (person := arrive(DESK)).visit(station, "add")
            person.fill({"Name": "stairs", "Stream address": recorder.host, "User name": USER, "Password": PASSWORD})
            person.press("Add")
            person.sees("[role=alert]", "Press Test")
            person.press("Test")
            person.sees(".note", "128 h264")
        person.choose("Stream", f"{camera.url}?channel=2")
        expect(person.find(".test-picture")).to_be_hidden()
        person.looks("streams")
        person.press("Add")
        expect(person.find("h1")).to_have_text("Set up stairs")
    assert station.saved("stairs")["url"] == f"{camera.url}?channel=2"


def test_an_admin_accepts_the_certificate_that_is_shown_and_no_other(station, arrive, jpeg, tmp_path):
    (tmp_path / "new").mkdir()
    old, new = sign_own_certificate(tmp_path), sign_own_certificate(tmp_path / "new")
    with WebCamera(lambda *_: jpeg, certificate=old) as camera:
        station.use({"cameras": {"reset": {"url": f"{camera.url}/still.jpg", "ignore": ["frozen"]}}})
        (person := arrive(DESK)).visit(station, "camera/reset")
        expect(person.find(".zone-row .people")).to_be_visible()
        camera.certificate = new
        person.press("Accept its new certificate")
        person.sees("dialog code", hashlib.sha256(ssl.PEM_cert_to_DER_cert(new[0].read_text())).hexdigest())
        person.looks("certificate")
        assert answer(station, "/api/certificate?camera=reset", {"fingerprint": "sha256:00"}, **ADMIN) == 409
        person.press("Accept")
        expect(person.find(".zone-row .people")).to_be_visible()


@pytest.mark.parametrize("networks", [[], ["127.0.0.0/8"]])
def test_the_default_login_goes_only_to_the_networks_that_the_file_names(station, jpeg, networks):
    variable = f"${{{CAMERA_VARIABLE}}}"
    station.use({"defaults": {"username": USER, "password": variable}, "camera_networks": networks, "cameras": {}})
    with WebCamera(lambda *_: jpeg, Guard("Basic")) as camera:
        form, allowed = {"name": "new", "url": f"{camera.url}/still.jpg"}, bool(networks)
        for more in ({}, {"username": USER, "password": variable}, {"url": f"{camera.url}/still.jpg?key={variable}"}):
            assert (answer(station, "/api/cameras/test", form | more, **ADMIN) == 200) == allowed, station.said
        assert answer(station, "/api/cameras", form, **ADMIN) == 204
        wait_for(lambda: station.get("site")["cameras"][0].get("reason") != "connecting")
        assert bool(camera.guard.sent) == allowed


def test_a_change_to_the_file_itself_is_logged_without_its_secrets(station):
    with MjpegCamera(None) as camera:
        for people, secret in ((80, "hunter2"), (90, "hunter3")):
            settings = {"url": f"{camera.url}?key={secret}", "username": "me", "password": secret}
            station.use({"cameras": {"edited": settings | {"alerts": {"warning": {"people": people}}}}})
    changed, added = station.get("activity?search=edited")["entries"]
    assert (changed["who"], changed["action"], added["action"]) == (
        "the config file",
        "changed the camera",
        "added the camera",
    )
    assert changed["changes"] == [{"key": "alerts.warning.people", "before": "80", "after": "90"}]
    assert "hunter" not in str(station.get("activity"))
