"""The console in Chromium, on a site of 2,000 zones: python -m benchmarks.console [CAMERAS]

Each camera has four zones, whose made-up counts all change every second. No camera is decoded or counted.
Times are CPU time, so a busy machine changes them little.
"""

import json
import logging
import multiprocessing
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from unittest.mock import patch
from urllib.request import Request, urlopen

import numpy as np
import yaml
from playwright.sync_api import Page, sync_playwright

from benchmarks.measuring import cpu_seconds, print_table
from benchmarks.scale import IdleFeed, fetch
from counting.pictures import to_jpeg
from counting.sizing import Size, resize
from crowdgauge.app import running
from crowdgauge.config.following import ConfigFile
from crowdgauge.config.live import LiveConfig
from crowdgauge.config.sharding import Role
from crowdgauge.console.server import bind
from crowdgauge.process import set_up_process, stop_on_signals
from crowdgauge.store.status import CameraStatus, LimitStatus, ZoneStatus
from crowdgauge.worker.rpc import WorkerRpc
from crowdgauge.worker.worker import Worker
from tests.console.conftest import QUIET_BROWSER
from tests.support.cameras import scene
from tests.support.needs import need_browser
from tests.support.processes import free_port, is_listening, wait_for

MEASURE_S = 15
LIMITS = {"warning": {"people": 80, "hold": 0}, "critical": {"people": 120, "hold": 0}}
STRIPS = {f"zone-{n}": [[n / 4, 0], [(n + 1) / 4, 0], [(n + 1) / 4, 1], [n / 4, 1]] for n in range(4)}
PAGES = {"overview": "", "wall": "wall", "camera": "camera/camera-0"}


def zone_status(people: float, name: str) -> ZoneStatus:
    limits = [LimitStatus(level, "people", limit["people"], people) for level, limit in LIMITS.items()]
    level = next((limit.level for limit in reversed(limits) if people >= limit.limit), "ok")
    density = people / 40
    alert_id = uuid.uuid5(uuid.NAMESPACE_URL, name).hex
    return ZoneStatus(level, alert_id, time.time(), True, limits, people, density, 1.7 * density, "C", people % 9 - 4)


def serve(config: Path) -> None:
    """About one zone in twenty is in alert."""
    set_up_process()
    logging.disable(logging.WARNING)
    rng, rgb, live = np.random.default_rng(0), scene(130).rgb, LiveConfig(ConfigFile(config))
    usual = rng.exponential(27, (len(live.site.cameras), len(STRIPS)))

    def camera_status(camera: str, counts: list[float]) -> CameraStatus:
        zones = {zone: zone_status(people, camera + zone) for zone, people in zip(STRIPS, counts, strict=True)}
        whole = {"all": ZoneStatus("ok", measured=True, people=sum(counts))}
        return CameraStatus(camera, None, None, whole | zones, size=(1920, 1080), codec="h264", decoder="cpu")

    def picture(_camera: str, _heat: bool, width: int | None) -> bytes:
        return to_jpeg(resize(rgb, Size(width, width * 9 // 16)), 70) if width else to_jpeg(rgb, 80)

    moments = [
        list(map(camera_status, live.site.cameras, (usual * rng.uniform(0.9, 1.1, usual.shape)).tolist(), strict=True))
        for _ in range(5)
    ]
    with (
        patch("crowdgauge.worker.worker.Feed", return_value=IdleFeed()),
        patch.object(Worker, "statuses", lambda _: moments[int(time.time()) % len(moments)]),
        patch.object(Worker, "tasks", lambda _: []),
        patch.object(WorkerRpc, "picture", staticmethod(picture)),
        running(live, Role(), bind(live.site.listen), 1),
    ):
        stop_on_signals().wait()


def watch(page: Page, name: str) -> Iterator[tuple[str, float]]:
    devtools, received = page.context.new_cdp_session(page), list[float]()
    devtools.send("Network.enable")
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def busy_s() -> float:
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return float(next(each["value"] for each in metrics if each["name"] == "TaskDuration"))

    page.wait_for_timeout(5000)
    devtools.on("Network.loadingFinished", lambda event: received.append(event["encodedDataLength"]))
    start, before = time.monotonic(), busy_s()
    page.wait_for_timeout(1000 * MEASURE_S)
    seconds = time.monotonic() - start
    yield f"{name}, kB a second", sum(received) / 1000 / seconds
    yield f"{name}, the page's main thread, ms a second", 1000 * (busy_s() - before) / seconds
    if name == "overview":
        before, typed = busy_s(), "camera-12"
        page.get_by_role("searchbox").press_sequentially(typed)
        yield "searching, ms a key", 1000 * (busy_s() - before) / len(typed)
    devtools.detach()


def server_ms(pid: int, request: Callable[[], object], runs: int) -> float:
    """Beyond what the process spends in the same time with no request."""
    start, before = time.monotonic(), cpu_seconds(pid)
    for _ in range(runs):
        request()
    seconds, between = time.monotonic() - start, cpu_seconds(pid)
    time.sleep(seconds)
    return 1000 * ((between - before) - (cpu_seconds(pid) - between)) / runs


def poll(port: int, pages: int) -> None:
    """As that many pages do in a second."""
    request = Request(f"http://127.0.0.1:{port}/api/site", headers={"Accept-Encoding": "gzip"})
    for _ in range(pages):
        due = time.monotonic() + 1 / pages
        urlopen(request).read()
        time.sleep(max(due - time.monotonic(), 0))


def rows(folder: Path, count: int) -> Iterator[tuple[str, float]]:
    port, zones = free_port(), {name: {"polygon": strip, "alerts": LIMITS} for name, strip in STRIPS.items()}
    unopened = {"url": "rtsp://127.0.0.1:9/", "zones": zones}
    cameras = {f"camera-{number}": unopened | {"group": f"level {number % 10}"} for number in range(count)}
    settings = {"listen": f"127.0.0.1:{port}", "cameras": cameras}
    unshared = json.loads(json.dumps(settings))
    (config := folder / "site.yaml").write_text(yaml.safe_dump(unshared, default_flow_style=None, sort_keys=False))
    (server := multiprocessing.Process(target=serve, args=(config,), daemon=True)).start()
    wait_for(lambda: is_listening(port) and fetch(port, "/api/site"), 300, 2)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=need_browser(), args=QUIET_BROWSER)
        page, url = browser.new_page(viewport={"width": 1920, "height": 1080}), f"http://127.0.0.1:{port}"
        for pages in (1, 10):
            yield f"the server, ms a second, {pages} open", server_ms(server.pid or 0, partial(poll, port, pages), 15)
        for name, address in PAGES.items():
            page.goto(f"{url}/#/{address}")
            yield from watch(page, name)
        page.goto("about:blank")

        def save() -> None:
            draft = page.request.get(address := f"{url}/api/settings?camera=camera-0").json()
            draft["settings"]["alerts"] = {"warning": {"people": 1000 + time.monotonic() % 1000}}
            assert page.request.post(address, data=draft, timeout=0).ok

        yield "the server, ms to open and save a camera's set-up", server_ms(server.pid or 0, save, 2)
    server.terminate()
    server.join()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["measure", "value"], rows(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 500))
