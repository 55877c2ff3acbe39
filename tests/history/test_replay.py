"""Recordings through a config, as users run them."""

import csv
import json
import subprocess
from itertools import pairwise

import numpy as np
import pytest
import yaml
from typer.testing import CliRunner

from counting.errors import InputError
from counting.sizing import Size
from crowdgauge.cli.main import app
from crowdgauge.simulator.clip import CameraKind, write_clip
from tests.history.keeping import cells
from tests.support.cameras import noisy
from tests.support.processes import wait_for
from tests.support.product import Site

FPS, CROWD_FROM_S, CROWD_TO_S, LENGTH_S = 4, 5, 11, 17
CAMERA = {
    "url": "rtsp://192.0.2.1/stream",
    "input_pixels": 320_000,
    "ignore": ["frozen"],
    "alerts": {"critical": {"people": 40, "hold": "2s", "clear_hold": "2s"}},
    "zones": {"=left": {"polygon": [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]}},
}


@pytest.fixture(scope="module")
def video(tmp_path_factory, crowd, empty_hall):
    path, rng = tmp_path_factory.mktemp("recordings") / "gate=1.mp4", np.random.default_rng(0)
    empty, full = noisy(empty_hall.rgb, rng), noisy(crowd.rgb, rng)
    frames = (full if CROWD_FROM_S <= index / FPS < CROWD_TO_S else empty for index in range(LENGTH_S * FPS))
    write_clip(path, frames, CameraKind(Size(*empty.shape[1::-1]), fps=FPS))
    return path


@pytest.fixture
def replay(tmp_path):
    def run(*arguments, **settings):
        config = tmp_path / "replayed.yaml"
        config.write_text(yaml.safe_dump({"timezone": "Europe/London", "cameras": {"gate": CAMERA}} | settings))
        return CliRunner().invoke(app, ["replay", str(config), *map(str, arguments)], catch_exceptions=False)

    return run


def records(done, type):
    return [record for line in done.stdout.splitlines() if (record := json.loads(line))["type"] == type]


def test_a_crowd_raises_and_ends_an_alert_on_the_videos_clock_and_nothing_live_is_touched(
    replay, video, tmp_path, redis_server
):
    camera = CAMERA | {"out_of_service": {"until": "2099-01-01 00:00", "by": "Ops", "reason": "painting"}}
    done = replay(
        f"gate={video}", "--json", "--csv", tmp_path / "out.csv", redis=redis_server.url, cameras={"gate": camera}
    )
    raised, ended = records(done, "event")
    assert (raised["level"], raised["zone"], ended["all_clear"]) == ("critical", "all", True)
    assert CROWD_FROM_S + 2 <= raised["time"] <= CROWD_FROM_S + 4.5
    assert CROWD_TO_S + 2 <= ended["time"] <= CROWD_TO_S + 3
    times = [reading["time"] for reading in records(done, "reading")]
    assert times[:3] == [0, 2, 4]
    assert max(b - a for a, b in pairwise(times) if raised["time"] - 2 <= a < raised["time"]) <= 0.75
    rows = list(csv.DictReader((tmp_path / "out.csv").open(encoding="utf-8-sig")))
    assert len(rows) == 2 * len(times) + 2
    assert {row["zone"] for row in rows} == {"all", "'=left"}
    assert redis_server.client.keys() == []
    assert not list(tmp_path.glob("*crowdgauge*"))


def test_the_alerts_are_those_of_a_live_run_to_within_one_sample(replay, video, tmp_path, redis_server):
    # A hold of exactly one interval would end at one reading or the next, as the live camera's jitter decides.
    camera = CAMERA | {"alerts": {"critical": CAMERA["alerts"]["critical"] | {"clear_hold": 1.2}}}
    with Site(tmp_path, {"redis": redis_server.url, "cameras": {"gate": camera | {"url": str(video)}}}):
        wait_for(lambda: len(redis_server.entries("crowdgauge:alerts")) >= 2, 60)
    began = redis_server.entries("crowdgauge:readings:gate")[0]["time"]
    live = redis_server.entries("crowdgauge:alerts")[:2]
    replayed = records(replay(f"gate={video}", "--json", cameras={"gate": camera}), "event")
    assert [event["level"] for event in replayed] == [event["level"] for event in live]
    assert [event["time"] for event in replayed] == pytest.approx([event["time"] - began for event in live], abs=2)


def test_start_decides_which_scheduled_limit_applies(replay, video):
    limit = CAMERA["alerts"]["critical"] | {"schedule": [{"from": "18:00", "to": "19:00", "people": 500}]}
    cameras = {"gate": CAMERA | {"alerts": {"critical": limit}}}
    assert not records(replay(f"gate={video}", "--json", "--start", "2027-07-02 18:30", cameras=cameras), "event")
    shown = replay(f"gate={video}", "--start", "2027-07-02 17:30", cameras=cameras).stdout
    assert shown.startswith("2027-07-02T17:30:0") and "+01:00 gate / all: CRITICAL" in shown
    assert shown.endswith("Alerts: 1.\n")


def test_files_follow_one_another_and_a_camera_whose_recording_has_ended_is_unknown_and_keeps_its_alert(
    replay, video, tmp_path
):
    short = tmp_path / "short.ts"
    subprocess.run(["ffmpeg", "-v", "error", "-i", video, "-t", "10", "-c", "copy", short], check=True)
    cameras = {"gate": CAMERA, "stairs": CAMERA}
    done = replay(f"gate={video}", f"stairs={short}", f"gate={short}", "--json", cameras=cameras)
    events = [(event["camera"], event["level"]) for event in records(done, "event")]
    assert [level for camera, level in events if camera == "stairs"] == ["critical", "unknown"]
    assert [level for camera, level in events if camera == "gate"] == ["critical", "ok", "critical"]
    times = [json.loads(line)["time"] for line in done.stdout.splitlines()]
    assert times == sorted(times) and times[-1] >= LENGTH_S + 8


def test_bad_arguments_are_refused_before_any_work(replay, video, tmp_path):
    for arguments, message in [
        ([video.with_name("a.mp4")], "say which camera it is from"),
        ([f"gaet={video}"], 'no camera "gaet"; did you mean "gate"'),
        ([f"gate={video}", "gate=missing.mp4"], "missing.mp4: no such file"),
        ([f"gate={tmp_path / 'replayed.yaml'}"], "not a readable video"),
        ([f"gate={video}", "--csv", video], "write to another file"),
        ([f"gate={video}", "--start", "Friday"], "--start: expected a time"),
        ([f"gate={video}", "--start", "2027-10-31 01:30"], "came twice"),
    ]:
        with pytest.raises(InputError, match=message):
            replay(*arguments)


def test_areas_alert_and_the_report_is_on_the_videos_clock(replay, video, tmp_path):
    cameras, limits = {"gate": CAMERA | {"alerts": {}}, "stairs": CAMERA}, CAMERA["alerts"]
    areas = {
        "hall": {"zones": {"gate": ["all"]}, "alerts": limits},
        "both": {"zones": {"gate": "all", "stairs": "all"}},
    }
    done = replay(f"gate={video}", "--json", "--report", tmp_path / "out.html", cameras=cameras, areas=areas)
    assert [(event["area"], event["level"]) for event in records(done, "event")] == [
        ("hall", "critical"),
        ("hall", "ok"),
    ]
    both = [reading for reading in records(done, "area") if reading["area"] == "both"]
    assert {reading["people"] for reading in both} == {None} and max(each["people_at_least"] for each in both) > 40
    report = (tmp_path / "out.html").read_text()
    assert "0:00:00 to 0:00:17" in report and "all clear" in report and "stairs /" not in report
    assert cells(report, "gate / all")[-1] == "0"
