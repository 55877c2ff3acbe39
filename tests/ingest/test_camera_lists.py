"""Lists of cameras as installers hand them over."""

import pytest
from typer.testing import CliRunner

from counting.errors import InputError
from crowdgauge.cli.main import app
from crowdgauge.config.camera_list import read_camera_list
from crowdgauge.config.site import load_site
from tests.support.logins import PASSWORD, USER
from tests.support.web_camera import OnvifDevice, WebCamera

HIKVISION = "rtsp://192.0.2.1/Streaming/Channels/201"


@pytest.fixture
def read(tmp_path):
    def read(text):
        (tmp_path / "list.csv").write_text(text)
        read.remarks = []
        return read_camera_list(tmp_path / "list.csv", remark=read.remarks.append)

    return read


@pytest.fixture
def imported(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def imported(text):
        (tmp_path / "list.csv").write_text(text)
        done = CliRunner().invoke(app, ["cameras", "import", "list.csv"], catch_exceptions=False)
        return done, load_site(tmp_path / "crowdgauge.yaml").cameras

    return imported


@pytest.mark.parametrize(
    ("columns", "cells", "url"),
    [
        ("Address,Channel,Vendor", "http://192.0.2.1/,2,Hikvision", HIKVISION),
        ("Address,Channel,Vendor", "HTTPS://192.0.2.1:8443/doc/page/login.asp?_1,D2,HIK", HIKVISION),
        ("URL,Channel,Vendor", "http://192.0.2.1,CH 02,Hikvision", HIKVISION),
        ("URL,Channel,Vendor", "rtsp://192.0.2.1/,2,Hikvision", HIKVISION),
        ("IP,Port,Channel,Vendor", "192.000.002.001,8000,2,Hikvision", HIKVISION),
        ("IP,Address,Channel,Model", "192.0.2.1,1 Station Road,2,HiLook NVR-108", HIKVISION),
        ("IP,Port,RTSP port,Vendor", "h,80,8080,Reolink", "rtsp://h:8080/h264Preview_01_main"),
        ("IP,Port,Vendor,Stream", "h:8554,-,Reolink,Sub-stream", "rtsp://h:8554/h264Preview_01_sub"),
        ("IP,Channel,Vendor,Model", "h,3,Hanwha,XRN-1620B2", "rtsp://h:558/LiveChannel/2/media.smp"),
        ("IP,Channel,Vendor", "h,1,Wisenet NVR", "rtsp://h:558/LiveChannel/0/media.smp"),
        ("IP,Channel,Vendor", "h,9,Hanwha", "rtsp://h:558/LiveChannel/8/media.smp"),
        ("Address,Vendor", "http://h/mjpg/video.mjpg,Axis", "http://h/mjpg/video.mjpg"),
        ("URL", "http://h:8081/", "http://h:8081/"),
    ],
)
def test_a_row_gives_its_stream(read, columns, cells, url):
    assert read(f"Name,{columns}\ngate,{cells}\n") == {"gate": {"url": url}}


def test_rows_that_are_not_cameras_are_reported_and_left_out(read):
    rows = [
        "Level 0,,,,",
        "NVR,192.0.2.1,,Hikvision,",
        "gate,192.0.2.1,2,Hikvision,Dome",
        "core,h,,Hikvision,PoE switch",
    ]
    rows += ["planned,,3,Hikvision,", "shop,h2,,Acme,", "Total: 3,,,,"]
    assert read("\n".join(["Name,Address,Channel,Vendor,Type", *rows])) == {"gate": {"url": HIKVISION}}
    reported = [(remark.text.split(":")[1], remark.missed) for remark in read.remarks]
    assert reported == [("2", False), ("3", False), ("5", False), ("6", True), ("7", True), ("8", False)]


@pytest.mark.parametrize(("cell", "people"), [("1200", 1200), ("1 200", 1200), ("80.0", 80), ("80 people", 80)])
def test_limits_are_read_and_ignored_columns_are_named(imported, cell, people):
    done, cameras = imported(f"name,url,Warning,Critical limit,Notes,aspect\na,rtsp://h/s,50,{cell},x,16:09:00\n")
    assert (cameras["a"].alerts.warning.people, cameras["a"].alerts.critical.people) == (50, people)
    assert (done.exit_code, done.stderr, cameras["a"].aspect) == (
        0,
        "list.csv: these columns are ignored: Notes\n",
        16 / 9,
    )


@pytest.mark.parametrize(
    ("cell", "cause"), [("1.200", "thousands or a fraction"), *((c, "whole number") for c in ("3.5", "4/m2", "0"))]
)
def test_a_limit_that_may_mean_something_else_is_refused(read, cell, cause):
    with pytest.raises(InputError, match=f"list.csv:2: the critical limit .*{cause}"):
        read(f"name,url,critical\na,rtsp://h/s,{cell}\n")


def test_importing_again_adds_only_what_is_new_and_says_what_differs(imported, tmp_path):
    first = "name,url,warning\na,rtsp://h/a,50\nb,rtsp://h/b,\n"
    imported(first)
    config = tmp_path / "crowdgauge.yaml"
    config.write_text(before := config.read_text().replace("  b:", "  renamed:") + "# a note\n")
    done, _ = imported(first)
    assert (done.exit_code, "nothing new" in done.stdout, config.read_text()) == (0, True, before)
    done, cameras = imported(first + "c,rtsp://h/c,\n")
    assert (done.exit_code, list(cameras)) == (0, ["a", "renamed", "c"])
    done, cameras = imported("name,url,warning\na,rtsp://h/moved,60\nd,rtsp://h/d,\ne,rtsp://h/d,\n")
    assert (done.exit_code, cameras["a"].alerts.warning.people, "d" in cameras) == (2, 50, True)
    assert "these differ: url, warning" in done.stderr
    assert "one and the same stream: d, e" in done.stderr


def test_a_device_of_another_vendor_is_asked_once_over_onvif_with_the_default_login(imported, tmp_path, monkeypatch):
    monkeypatch.setenv("PW", PASSWORD)
    (tmp_path / "crowdgauge.yaml").write_text(f'defaults: {{username: {USER}, password: "${{PW}}"}}\n')
    profiles = [(n, width, 360, f"rtsp://127.0.0.3/{n}/{width}") for n in "ab" for width in (640, 1920)]
    with OnvifDevice(profiles) as recorder, WebCamera(lambda *_: b"<html>") as printer:
        rows = [f"a,{recorder.url}/,1,", f"b,{recorder.host},2,sub", f"c,{recorder.host},3,", f"d,{printer.url}/,,"]
        done, cameras = imported("\n".join(["Name,Address,Channel,Stream", *rows]))
    urls = {name: camera.url.get_secret_value() for name, camera in cameras.items()}
    assert urls == {"a": "rtsp://127.0.0.1/a/1920", "b": "rtsp://127.0.0.1/b/640"}
    assert (done.exit_code, recorder.operations.count("GetProfiles")) == (2, 1)
    assert "list.csv:4: it offers no stream on channel 3" in done.stderr
    assert "does not answer ONVIF" in done.stderr
