"""Every query of every dashboard, against a real Prometheus that scrapes the demo."""

import json
import math
import re
import time
from urllib.parse import urlencode
from urllib.request import urlopen

from dashboards.grafana.boards import dashboards
from tests.dashboards.queries import filled, queries
from tests.support.processes import wait_for
from tests.support.product import Served, crowdgauge
from tests.support.servers import PrometheusServer

CHOSEN = {"job": "crowdgauge", "camera": "ticket-gates", "zone": "gate-line", "area": "gate-line"}
WEEK_S = 7 * 86400


def ask(prometheus, path, parameters):
    with urlopen(f"http://127.0.0.1:{prometheus.port}/api/v1/{path}?{urlencode(parameters)}") as answer:
        return json.load(answer)["data"]


def has_data(prometheus, query):
    """At some time in the demo's story. Last week's line is asked for as it will be next week."""
    end = time.time() + WEEK_S * ("offset 1w" in query)
    span = {"query": filled(query, **CHOSEN), "start": end - 240, "end": end, "step": 5}
    rows = ask(prometheus, "query_range", span)["result"]
    return any(math.isfinite(float(value)) for row in rows for _, value in row["values"])


def test_every_panel_annotation_and_variable_finds_data(tmp_path):
    boards = dashboards("https://crowd.example")
    empty = {f"{board['title']}: {name}": query for board in boards for name, query in queries(board).items()}
    with Served(tmp_path, "demo", "--no-browser") as demo:
        crowdgauge(
            "monitoring",
            "export",
            tmp_path,
            "--no-receiver",
            f"--worker=127.0.0.1:{demo.port}",
            "--alertmanager=127.0.0.1:9",
        )
        config = tmp_path / "prometheus/prometheus.yml"
        config.write_text(re.sub(r"alerting:\n(?: .*\n)+", "", config.read_text()))
        with PrometheusServer(tmp_path, config) as prometheus:
            wait_for(lambda: prometheus.query("crowdgauge:zone_alert_level"), every=1)
            deadline = time.monotonic() + 150
            while empty and time.monotonic() < deadline:
                time.sleep(5)
                empty = {name: query for name, query in empty.items() if not has_data(prometheus, query)}
            assert list(empty) == []
            for variable in (each for board in boards for each in board["templating"]["list"][1:]):
                selector, label = re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]).groups()
                values = ask(prometheus, f"label/{label}/values", {"match[]": filled(selector, **CHOSEN)})
                assert CHOSEN[variable["name"]] in values
