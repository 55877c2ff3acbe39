"""A running site that learns, and changes models."""

import json
import os
import time
from pathlib import Path

import pytest

from counting.bundle import open_bundle
from counting.pictures import to_jpeg
from counting.registry import ModelRegistry
from crowdgauge.models.choice import bundle_files, register
from crowdgauge.retraining.frame_store import FrameStore, KeptFrame, frame_id
from tests.support.bundles import altered_bundle
from tests.support.cameras import MjpegCamera
from tests.support.needs import need_module
from tests.support.processes import wait_for
from tests.support.product import OWN_SESSION, QUICK, Site, crowdgauge
from tests.support.site_frames import SIZE, label_frames, thermal_frames
from tests.support.witness import Witness

SMALL = {"fps": 2, "ignore": ["frozen"], "input_pixels": SIZE.width * SIZE.height}


@pytest.fixture
def settings(crowd, redis_server):
    with MjpegCamera(crowd.rgb) as camera:
        alerts = {"alerts": {"warning": {"people": 15} | QUICK}}
        yield {"redis": redis_server.url, "defaults": SMALL | alerts, "cameras": dict.fromkeys("cd", camera.url)}


def serves(sites, name):
    return wait_for(lambda: all(site.metric("model_info", model=name) for site in sites), every=0.5)


def trainers(site):
    tasks = Path(f"/proc/{site.process.pid}/task").glob("*/children")
    return [int(pid) for task in tasks for pid in task.read_text().split()]


@pytest.mark.usefixtures("one_core")
def test_schedule_train_gate_live_swap_and_rollback(tmp_path, settings, redis_server):
    need_module("torch")
    *labelled, (unlabelled, _) = thermal_frames(13)
    label_frames(frame_store := FrameStore(tmp_path / "crowdgauge-data"), "c", labelled)
    jpeg = to_jpeg(unlabelled)
    frame_store.add(KeptFrame(frame_id(jpeg), "d", time.time(), True, SMALL["input_pixels"], len(jpeg)), jpeg)
    settings |= {"retraining": {"schedule": "* * * * *", "minutes": 0.01, "teacher": False}}
    elsewhere = tmp_path / "elsewhere"
    elsewhere.mkdir()
    with (
        Site(tmp_path, settings, "--shard", "0/2", wrapper=OWN_SESSION) as coordinator,
        Site(elsewhere, settings, "--shard", "1/2") as other,
    ):
        (witness := Witness(redis_server.client, "cd")).await_alerts()
        wait_for(lambda: coordinator.metric("retraining_outcome", outcome="running"), 90, 0.5)
        [trainer] = trainers(coordinator)
        assert (os.getpriority(os.PRIO_PROCESS, trainer), trainers(other)) == (19, [])
        [path] = wait_for(lambda: list(tmp_path.glob("*/retraining/reports/[!.]*/report.json")), 400, 1)
        report = json.loads(path.read_text())
        assert report["result"] == "promoted", report
        assert (report["unjudged_cameras"], report["comparisons"][-1]["subject"][:20]) == (
            ["d"],
            "camera d, unlabelled",
        )

        serves((coordinator, other), promoted := f"site-{path.parent.name}")
        assert wait_for(lambda: coordinator.metric("retraining_duration_seconds")) > 0
        card = open_bundle(next((tmp_path / "crowdgauge-data/models").glob("[!.]*/"))).card
        held_out = {frame.id for frame in frame_store.frames() if frame.held_out}
        assert len(card["site_frames"]) == 8 and not held_out & set(card["site_frames"])
        wait_for(lambda: witness.entries("crowdgauge:readings:c", 1)[0]["model"] == promoted)
        assert crowdgauge("models", "rollback", coordinator.config).returncode == 0
        serves((coordinator, other), "fast")
        assert crowdgauge("retrain", coordinator.config).stdout.startswith("skipped")
        witness.check()
    assert redis_server.entries("crowdgauge:camera-alerts") == []


def test_a_damaged_promotion_is_refused_while_running_and_after_a_restart(tmp_path, settings):
    registry = ModelRegistry(tmp_path / "crowdgauge-data")

    def promote(name, factor):
        bundle = open_bundle(altered_bundle(tmp_path / name, name, factor))
        register(registry, bundle.version, bundle_files(bundle) | ({"int8-cpu.onnx": b"x"} if name == "bad" else {}))
        registry.promote(bundle.version)

    with Site(tmp_path, settings) as site:
        promote("good", 1.01)
        serves([site], "good")
        promote("bad", 1.02)
        for restart in (False, True):
            if restart:
                site.kill()
                site.start()
            wait_for(lambda: site.metric("model_refused"))
            counted = site.metric("frames_counted_total")
            wait_for(lambda: site.metric("frames_counted_total") > counted + 1)  # noqa: B023
            assert site.metric("model_info", model="good")
        crowdgauge("models", "rollback", site.config)
        wait_for(lambda: site.metric("model_refused") == 0)
