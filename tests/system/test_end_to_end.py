"""Real footage through a real RTSP server, Redis and Prometheus."""

import io
import json
import os
import re
import subprocess
import time
from itertools import islice
from urllib.parse import quote

import av
import numpy as np
import pytest
import yaml

from counting.sizing import Size
from crowdgauge.simulator.clip import CameraKind, write_clip
from tests.support.needs import need_footage, need_program
from tests.support.processes import wait_for
from tests.support.product import COMMAND, QUICK, Served, Site, crowdgauge
from tests.support.servers import PASSWORD, VIEWER, PrometheusServer, RtspServer


@pytest.fixture(scope="module")
def footage(tmp_path_factory):
    """Six to eight people cross a square."""
    clip = tmp_path_factory.mktemp("footage") / "square.mp4"
    with av.open(str(need_footage())) as source:
        frames = (frame.to_ndarray(format="rgb24") for frame in islice(source.decode(video=0), 160, 260))
        write_clip(clip, frames, CameraKind(Size(768, 576), gop_s=1, mbps=1.5, fps=10))
    return clip


@pytest.fixture
def rtsp(tmp_path):
    with RtspServer(tmp_path, "digest") as server:
        yield server


def test_a_camera_gives_readings_metrics_and_an_alert_that_outlasts_it(tmp_path, rtsp, footage, redis_server):
    camera = {
        "url": rtsp.url("square"),
        "username": VIEWER,
        "password": "${CCTV}",
        "alerts": {"warning": {"people": 2} | QUICK},
    }
    settings = {"redis": redis_server.url, "history": {"density_maps": 2}, "cameras": {"square": camera}}
    site = Site(tmp_path, settings, env=os.environ | {"CCTV": PASSWORD})
    job = {
        "job_name": "crowdgauge",
        "scrape_interval": "1s",
        "static_configs": [{"targets": [f"127.0.0.1:{site.port}"]}],
    }
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump({"scrape_configs": [job]}))

    with rtsp.camera("square", footage) as feed, site, PrometheusServer(tmp_path, "prometheus.yml") as prometheus:
        [alert] = wait_for(lambda: redis_server.entries("crowdgauge:alerts"))
        assert (
            alert.items()
            >= {"v": 1, "camera": "square", "zone": "all", "level": "warning", "previous": "ok", "limit": 2}.items()
        )
        wait_for(lambda: prometheus.query("crowdgauge_zone_alert_level == 1"))
        assert 3 < prometheus.query("crowdgauge_camera_people")[0][1] < 13

        reading = redis_server.entries("crowdgauge:readings:square")[-1]
        assert reading["zones"]["all"].items() >= {"people": reading["people"], "density": None, "grade": None}.items()
        assert {"peak_density", "people_per_minute", "seconds_to_critical"} < reading["zones"]["all"].keys()
        assert (reading["v"], reading["model"], reading["time"]) == (1, "fast", pytest.approx(time.time(), abs=30))
        assert 3 < np.load(io.BytesIO(redis_server.client.get("crowdgauge:density:square"))).sum() < 13
        assert 0 < redis_server.client.ttl("crowdgauge:density:square") <= 11
        assert redis_server.client.xlen("crowdgauge:densities:square") == 2
        lint = subprocess.run(
            [need_program("promtool"), "check", "metrics"],
            input=site.scrape(),
            text=True,
            capture_output=True,
            check=False,
        )
        assert lint.returncode == 0, lint.stderr

        feed.kill()
        wait_for(lambda: prometheus.query("crowdgauge_camera_up == 0"), 15)
        assert prometheus.query("crowdgauge_camera_people or crowdgauge_zone_people") == []
        [unknown] = wait_for(lambda: redis_server.entries("crowdgauge:camera-alerts"))
        assert (unknown["level"], bool(unknown["reason"])) == ("unknown", True)
        assert prometheus.query("crowdgauge_zone_alert_level")[0][1] == 1
        assert redis_server.entries("crowdgauge:alerts") == [alert]

        files = [
            site.log,
            *tmp_path.glob("appendonlydir/*"),
            *tmp_path.glob("crowdgauge-data/alerts.sqlite"),
            *tmp_path.glob("crowdgauge-data/*/*.json"),
        ]
        everything = b"".join(path.read_bytes() for path in files) + site.scrape().encode()
        assert not any(secret.encode() in everything for secret in (PASSWORD, quote(PASSWORD)))
        assert site.terminate() == 0


def test_probe_describes_a_camera_and_writes_its_config(rtsp, footage):
    environment = os.environ | {"CROWDGAUGE_PASSWORD": PASSWORD}
    with rtsp.camera("square", footage):
        done = crowdgauge("probe", rtsp.url("square"), "--username", VIEWER, env=environment)
        refused = crowdgauge("probe", rtsp.url("square"), "--username", "nobody", env=environment)
    facts, block = done.stdout.split("\n\n")
    assert re.search(r"h264.*768x576.*every 1\.0 s.*people: +\d", facts, re.DOTALL)
    login = {"username": "${CCTV_USERNAME}", "password": "${CCTV_PASSWORD}"}
    assert yaml.safe_load(block) == {"cameras": {"camera-1": {"url": rtsp.url("square")} | login}}
    assert (refused.returncode, "refused the username or password" in refused.stderr) == (2, True)


def test_nothing_is_contacted_but_the_configured_addresses(tmp_path, rtsp, footage):
    """Every socket call of the process and its children, as on a new user's machine, where telemetry is on."""
    (tmp_path / "home").mkdir()
    as_a_user = {"PATH": os.environ["PATH"], "HOME": str(tmp_path / "home"), "CROWDGAUGE_PASSWORD": PASSWORD}

    def tracer(name):
        return [
            need_program("strace"),
            "-f",
            "--seccomp-bpf",
            "-e",
            "trace=connect,sendto,sendmsg,sendmmsg",
            "-s",
            "0",
            "-o",
            tmp_path / name,
        ]

    def contacted(name):
        calls = (tmp_path / name).read_text()
        assert "exited with 0" in calls
        return {int(port) for port in re.findall(r"sin6?_port=htons\((\d+)\)", calls)}, set(
            re.findall(r'inet_\w+\(.*?"(.*?)"', calls)
        )

    counted = subprocess.run(
        [*tracer("count"), *COMMAND, "count", footage, "--fps", "0.2", "--json"],
        env=as_a_user,
        capture_output=True,
        check=True,
    )
    assert json.loads(counted.stdout.splitlines()[0])["people"] > 1
    assert contacted("count") == (set(), set())

    run = Served(
        tmp_path, "run", rtsp.url("square"), "--username", VIEWER, env=as_a_user, wrapper=[*tracer("run"), "-D"]
    )
    with rtsp.camera("square", footage), run:
        wait_for(lambda: run.metric("frames_counted_total") >= 2 and run.metric("redis_up"))
    wait_for(lambda: re.search(rf"^{run.process.pid} +\+\+\+ exited", (tmp_path / "run").read_text(), re.MULTILINE))
    assert contacted("run") == ({rtsp.port}, {"127.0.0.1"})
    assert not (tmp_path / "home/intel").exists()  # where OpenVINO's telemetry keeps its id
