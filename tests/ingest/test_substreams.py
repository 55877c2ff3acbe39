"""Picking the smallest stream that counts as well as the main one."""

import json

import cv2
import numpy as np
import pytest
import yaml
from typer.testing import CliRunner

from counting.counter import Counter
from counting.sizing import Size
from crowdgauge.cli.main import app
from crowdgauge.config.site import site_from
from crowdgauge.config.vendors import HANWHA_RECORDER, VENDORS, substream_paths
from crowdgauge.onboarding import substreams
from crowdgauge.simulator.clip import CameraKind, write_clip
from ingest import address
from ingest.cadence import Pace
from tests.support.logins import PASSWORD, USER, Guard
from tests.support.rtsp_camera import RtspCamera, pictures_of
from tests.support.web_camera import OnvifDevice

CHANNELS = "/Streaming/Channels"


@pytest.fixture(autouse=True)
def quickly(monkeypatch):
    monkeypatch.setattr(substreams, "QUIET", Pace(0.3, on_average=False))
    monkeypatch.setenv("CROWDGAUGE_PASSWORD", PASSWORD)


@pytest.fixture(scope="module")
def streams(tmp_path_factory, crowd):
    def encoded(rgb, width, height):
        path, size = tmp_path_factory.mktemp("stream") / "c.ts", Size(width, height)
        write_clip(
            path, [cv2.resize(rgb, size, interpolation=cv2.INTER_AREA)] * 10, CameraKind(size), "bframes=0:qp=24"
        )
        return pictures_of(path)

    rgb = cv2.resize(crowd.rgb, (2560, 1440), interpolation=cv2.INTER_CUBIC)
    return {
        "main": encoded(rgb, 2560, 1440),
        "good": encoded(rgb, 1280, 720),
        "small": encoded(rgb, 640, 360),
        "soft": encoded(cv2.GaussianBlur(rgb, (0, 0), 2.2), 1280, 720),
        "cropped": encoded(np.ascontiguousarray(rgb[144:, 256:]), 1280, 720),
    }


def camera_with(streams, **by_path):
    by_path = {end: streams[name] for end, name in by_path.items()}
    return RtspCamera(streams["main"], Guard("MD5"), sprop=[], by_path=by_path)


def test_probe_puts_the_smallest_sound_stream_in_its_block_and_shows_the_saving(streams):
    with camera_with(streams, **{"102": "small", "103": "good"}) as camera:
        base = camera.url.removesuffix("/live") + CHANNELS
        said = CliRunner().invoke(app, ["probe", f"{base}/101", "--username", USER], catch_exceptions=False).stdout
    facts, block = said.split("\n\n")
    main, small, good = (line for line in facts.splitlines() if line.startswith("compared:"))
    assert ("2560x1440" in main, "too little detail" in small, "counts as well, and saves" in good) == (True,) * 3
    assert yaml.safe_load(block)["cameras"]["camera-1"]["url"] == f"{base}/103"


def test_check_compares_each_cameras_streams_only_when_asked(streams, tmp_path):
    with camera_with(streams, **{"102": "good"}) as camera:
        base = camera.url.removesuffix("/live") + CHANNELS
        cameras = {"gate": {"url": f"{base}/101", "username": USER, "password": PASSWORD}, "clip": "clip.mp4"}
        (config := tmp_path / "site.yaml").write_text(yaml.safe_dump({"cameras": cameras}))
        assert (CliRunner().invoke(app, ["check", str(config)]).exit_code, camera.connections) == (0, 0)
        found = json.loads(CliRunner().invoke(app, ["check", str(config), "--streams", "--json"]).stdout)["cameras"]
    assert (found["gate"]["smaller_streams"]["best"], found["clip"]["smaller_streams"]) == (f"{base}/102", None)


def test_streams_that_onvif_offers_are_refused_if_they_are_soft_or_show_another_view(streams, monkeypatch, tmp_path):
    with camera_with(streams, soft="soft", cropped="cropped", other="good") as camera:
        offered = [("a", 2560, 1440, camera.url), ("b", 1280, 720, f"{camera.url}/other")]
        offered += [("a", 1280, 720, f"{camera.url}/{name}") for name in ("soft", "cropped")]
        with OnvifDevice(offered) as device:
            monkeypatch.setitem(address.DEFAULT_PORTS, "http", device.port)
            site = site_from({"cameras": {"gate": {"url": camera.url, "username": USER, "password": PASSWORD}}})
            compared = substreams.compare_camera(site.cameras["gate"], tmp_path, Counter(runtime="cpu"))
    assert {trial.url.rpartition("/")[2]: trial.objection for trial in compared.others} == {
        "soft": "it has too little detail, so a dense crowd would read low",
        "cropped": "it does not show the same view",
    }
    assert json.loads(json.dumps(compared.to_json()))["best"] is None


@pytest.mark.parametrize("paths", [*VENDORS.values(), HANWHA_RECORDER])
def test_each_vendors_substream_follows_from_its_main_stream(paths):
    main, sub = ("/" + path.format(channel=12, index=11) for path in (paths.main, paths.sub))
    assert (substream_paths(main)[0], substream_paths(sub)) == (sub, [])
