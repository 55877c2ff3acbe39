"""The demo's story, and every query of every dashboard against a real Prometheus that scrapes it."""

import json
import math
import re
import time
from urllib.parse import urlencode
from urllib.request import urlopen

import pytest

from counting.sizing import Size
from crowdgauge.simulator.clip import CameraKind, simulated_frames, write_clip
from dashboards.grafana.boards import dashboards
from tests.dashboards.queries import filled, queries
from tests.support.processes import wait_for
from tests.support.product import OWN_SESSION, Served, invoke
from tests.support.servers import PrometheusServer

CHOSEN = {"job": "crowdgauge", "camera": "ticket-gates", "zone": "gate-line", "area": "gate-line"}
WEEK_S = 7 * 86400


def ask(prometheus, path, parameters):
    with urlopen(f"http://127.0.0.1:{prometheus.port}/api/v1/{path}?{urlencode(parameters)}") as answer:
        return json.load(answer)["data"]


def has_data(prometheus, query):
    """At some time in the demo's story. Last week's line is asked for as it will be next week."""
    end = time.time() + WEEK_S * ("offset 1w" in query)
    query = query.replace("[1m]", "[15s]")  # or a line that was unmeasured at the first scrape costs another minute
    span = {"query": filled(query, **CHOSEN), "start": end - 240, "end": end, "step": 5}
    rows = ask(prometheus, "query_range", span)["result"]
    return any(math.isfinite(float(value)) for row in rows for _, value in row["values"])


class TestOneRun:
    @pytest.fixture(scope="class")
    @staticmethod
    def running(tmp_path_factory):
        demo = Served(folder := tmp_path_factory.mktemp("demo"), "demo", wrapper=OWN_SESSION)
        addresses = (f"--worker=127.0.0.1:{demo.port}", "--alertmanager=127.0.0.1:9")
        invoke("monitoring", "export", folder, "--no-receiver", *addresses)
        config = folder / "prometheus/prometheus.yml"
        config.write_text(re.sub(r"alerting:\n(?: .*\n)+", "", config.read_text()))
        with PrometheusServer(folder, config) as prometheus, demo:
            yield demo, prometheus
            assert demo.terminate() == 0

    def test_the_demo_tells_its_story_within_a_minute(self, running):
        demo, _ = running
        wait_for(lambda: demo.metric("camera_up", camera="west-entrance"))
        wait_for(
            lambda: (
                demo.metric("area_alert_level", area="gate-line")
                and not demo.metric("camera_up", camera="west-entrance")
            ),
            60,
            1,
        )
        wait_for(lambda: "at least" in demo.output[-3000:])
        assert 0 < demo.metric("area_coverage_ratio", area="concourse") < 0.8
        wait_for(lambda: demo.metric("area_alert_level", area="passage") == 2)
        assert demo.metric("area_speed_meters_per_second", area="passage") < 0.6
        assert demo.metric("line_crossings_total", direction="forward") > 20
        assert "SIMULATED" in demo.output
        pairs = [tuple(map(int, pair)) for pair in re.findall(r"ticket-gates +all +(\d+) +(\d+)", demo.output)]
        assert pairs[-1][1] > 1.3 * pairs[0][1]
        assert sum(abs(counted - true) for counted, true in pairs) < 0.12 * sum(true for _, true in pairs)

    def test_every_panel_annotation_and_variable_finds_data(self, running):
        _, prometheus = running
        boards = dashboards("https://crowd.example")
        empty = {f"{board['title']}: {name}": query for board in boards for name, query in queries(board).items()}
        wait_for(lambda: prometheus.query("crowdgauge:zone_alert_level"), every=1)
        deadline = time.monotonic() + 150
        while empty := {name: query for name, query in empty.items() if not has_data(prometheus, query)}:
            assert time.monotonic() < deadline, list(empty)
            time.sleep(5)
        for variable in (each for board in boards for each in board["templating"]["list"][1:]):
            selector, label = re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]).groups()
            values = ask(prometheus, f"label/{label}/values", {"match[]": filled(selector, **CHOSEN)})
            assert CHOSEN[variable["name"]] in values


def test_the_demo_plays_a_users_videos(tmp_path):
    write_clip(clip := tmp_path / "my #1 clip.mp4", simulated_frames(20), CameraKind(Size(640, 360)))
    with Served(tmp_path, "demo", clip) as demo:
        assert wait_for(lambda: demo.metric("frames_counted_total", camera="my #1 clip") > 2)
    assert "SIMULATED" not in demo.output
