"""Asking a device for its streams, by itself and in `probe`."""

import json

import pytest
import yaml
from typer.testing import CliRunner

from crowdgauge.cli.main import app
from crowdgauge.onboarding.streams import device_url, find_streams
from ingest.address import parse_address
from ingest.errors import SourceError
from ingest.net.tls import Trust
from tests.support.logins import PASSWORD, USER, Guard
from tests.support.rtsp_camera import RtspCamera
from tests.support.web_camera import MEDIA2, OnvifDevice, WebCamera

RECORDER = [
    ("b", 640, 360, "rtsp://127.0.0.3:8554/1/sub"),
    ("b", 1920, 1080, "rtsp://viewer:secret@0.0.0.0:8554/1/main?a=1&b=2"),
    ("unused", 0, 0, None),
    ("a", 1280, 720, "rtsp://127.0.0.3/user=viewer_password=p%C3%A455%3Aw%2Frd_channel=3"),
]


def streams_of(device, password=PASSWORD):
    found = find_streams(parse_address(device.url, USER, password), Trust())
    return [(stream.channel, stream.width, stream.url) for stream in found]


@pytest.mark.parametrize(
    "kind",
    [
        pytest.param({}, id="a token, and a clock that is hours off"),
        pytest.param({"guard": Guard("SHA-256", "MD5")}, id="HTTP Digest"),
        pytest.param({"service": MEDIA2}, id="Media2 alone"),
        pytest.param({"has_get_services": False}, id="ONVIF 1"),
    ],
)
def test_streams_come_by_channel_at_the_host_that_was_asked_and_without_the_password(kind):
    with OnvifDevice(RECORDER, **kind) as device:
        assert streams_of(device) == [
            (1, 1920, "rtsp://127.0.0.1:8554/1/main?a=1&b=2"),
            (1, 640, "rtsp://127.0.0.1:8554/1/sub"),
            (3, 1280, "rtsp://127.0.0.1/user=viewer_password={password}_channel=3"),
        ]


def test_a_wrong_password_is_named_and_tried_once():
    with OnvifDevice(RECORDER) as device:
        for _ in range(2):
            with pytest.raises(SourceError, match="refused the username or password"):
                streams_of(device, "wrong")
    assert device.bad_tokens == 1


@pytest.mark.parametrize(("offers", "cause"), [([], "does not answer ONVIF"), (["Basic"], "may not be a camera")])
def test_another_kind_of_device_is_sent_no_login(offers, cause):
    bodies = []
    switch = WebCamera(lambda _path, _headers, body: bodies.append(body) or b"<html>", Guard(*offers))
    with switch, pytest.raises(SourceError, match=cause):
        streams_of(switch)
    assert (switch.guard.sent, [body for body in bodies if b"Username" in body]) == ([], [])


@pytest.mark.parametrize(
    ("text", "url"),
    [
        ("192.0.2.1", "http://192.0.2.1"),
        ("cam.example:8899", "http://cam.example:8899"),
        ("https://h/onvif/device_service", "https://h/onvif/device_service"),
        *((text, None) for text in ("missing.mp4", "clips/a", "rtsp://h", "http://h/onvif/snapshot")),
    ],
)
def test_a_host_is_told_from_a_file_and_from_a_stream(text, url):
    assert device_url(text) == url


def test_probe_needs_only_a_host_or_its_web_page_and_a_login(pictures, monkeypatch, tmp_path):
    monkeypatch.setenv("CROWDGAUGE_PASSWORD", PASSWORD)
    with RtspCamera(pictures, Guard("MD5")) as camera, OnvifDevice([("a", 192, 128, camera.url)]) as device:
        said = CliRunner().invoke(app, ["probe", device.host, "--username", USER]).stdout
        found = json.loads(CliRunner().invoke(app, ["probe", f"{device.url}/", "--username", USER, "--json"]).stdout)
    facts, block = said.split("\n\n")
    assert facts.startswith(f"stream:    channel 1, 192x128, p0: {camera.url}\ncodec:     h264")
    assert yaml.safe_load(block)["cameras"]["camera-1"]["url"] == found["streams"][0]["url"] == camera.url
