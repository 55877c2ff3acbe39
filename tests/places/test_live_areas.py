"""Areas on a running site: two shards, a real Redis, a webhook and the real counter."""

import contextlib
import json
import time
from dataclasses import replace

import numpy as np
import pytest
from redis import Redis

from counting.geometry.floor_grids import FloorGrid
from counting.geometry.zones import ZoneReading
from crowdgauge.config.sharding import Shard
from crowdgauge.simulator.floor_plan import standing_crowd
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.overlapping import pinholes
from crowdgauge.simulator.renderer import Renderer
from crowdgauge.store.reports import CameraReport, publish_reports, published_reports
from tests.console.station import answer
from tests.support.cameras import MjpegCamera
from tests.support.plan_rig import people_in, plan_settings
from tests.support.processes import wait_for
from tests.support.product import QUICK, Site, invoke
from tests.support.receiver import Webhook

PAIR = pinholes(2)


@pytest.fixture
def webhook():
    with Webhook() as webhook:
        yield webhook


def test_a_report_crosses_redis_whole_and_keeps_its_age_on_another_machines_clock(redis_server):
    redis, layers = Redis.from_url(redis_server.url), np.random.default_rng(0).random((3, 50), np.float32)
    grid = FloorGrid(layers[0], True, layers[1], layers[2])
    sent = CameraReport(1234.5, 97, 10, "view", grid, {"all": ZoneReading(7, bounded=False)})
    began = time.monotonic()
    publish_reports(redis, {"a": sent, "old": replace(sent, taken=80)}, now=100)
    [(camera, received)] = published_reports(redis, ["a", "old", "silent"], now=5000).items()
    assert (camera, received.time, received.view, received.zones) == ("a", 1234.5, "view", sent.zones)
    assert received.taken == pytest.approx(4997, abs=time.monotonic() - began + 0.01)
    assert np.array_equal([received.floor.people, received.floor.missed, received.floor.hidden], layers)
    publish_reports(redis, {"a": None}, now=101)
    assert published_reports(redis, ["a"], now=5001) == {}


def test_an_area_across_two_shards_outlives_a_camera_and_its_coordinator(tmp_path, redis_server, webhook):
    rng = np.random.default_rng(0)
    hall, crowd = Hall(rng), standing_crowd(1, (6, 9), (14, 19), rng)
    settings = plan_settings(PAIR, alerts={"critical": {"people": 70, "clear": 68} | QUICK})
    settings |= {"redis": redis_server.url, "webhook": {"url": webhook.url, "areas": "area"}}
    settings["defaults"] = {"ignore": ["frozen"], "fps": 0.5}
    [remote] = Shard(1, 2).share(PAIR)

    with contextlib.ExitStack() as stack:
        pictures = {name: Renderer(hall, pinhole).paint(crowd).rgb for name, pinhole in PAIR.items()}
        cameras = {name: stack.enter_context(MjpegCamera(rgb, fps=2)) for name, rgb in pictures.items()}
        for name, camera in cameras.items():
            settings["cameras"][name]["url"] = camera.url
        settings = json.loads(json.dumps(settings))
        first, second = (stack.enter_context(Site(tmp_path, settings, "--shard", f"{n}/2")) for n in (0, 1))

        wait_for(lambda: first.metric("area_alert_level") == 2 and first.metric("area_people"), 120, 0.5)
        assert first.metric("area_people") == pytest.approx(people_in(crowd), rel=0.08)
        assert answer(second, "/api/plan/floor?plan=hall") == 200
        assert json.loads(second.said)["heat"].startswith("data:image/png")

        cameras[remote].show(None)
        wait_for(lambda: first.metric("area_people") is None, every=0.5)
        assert first.metric("area_people_at_least") < 68  # the value at which the alert would clear
        assert 0.5 < first.metric("area_coverage_ratio") < 0.65
        time.sleep(3)
        assert first.metric("area_alert_level") == 2
        assert redis_server.entries("crowdgauge:area-readings:area")[-1]["cameras_up"] == 1

        first.kill()
        wait_for(lambda: answer(second, "/api/plan/floor?plan=hall") == 503, every=1)
        area = json.loads(invoke("status", first.config, "--json").stdout)["areas"]["area"]
        assert (area["level"], area["measured"]) == ("critical", False)
        answer(second, "/api/site")
        assert [(each["level"], each["measured"]) for each in json.loads(second.said)["areas"]] == [("critical", False)]

        first.start()
        cameras[remote].show(pictures[remote])
        wait_for(lambda: first.metric("area_people"), 120, 0.5)
    assert [(each["area"], each["camera"], each["zone"], each["level"]) for each in webhook.taken] == [
        ("area", None, None, "critical")
    ]
