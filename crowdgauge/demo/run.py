"""Running the demo."""

import contextlib
import itertools
import tempfile
import time
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import yaml
from rich.console import Console, Group
from rich.live import Live

from counting.errors import InputError
from crowdgauge.app import running
from crowdgauge.config.following import ConfigFile
from crowdgauge.config.live import LiveConfig
from crowdgauge.config.sharding import Role
from crowdgauge.config.site import Site
from crowdgauge.config.values import Endpoint
from crowdgauge.console.server import bind
from crowdgauge.console.terminal import area_table, site_table
from crowdgauge.demo.cameras import serve_cameras
from crowdgauge.demo.settings import station_settings
from crowdgauge.demo.station import PINHOLES, Station
from crowdgauge.history.simulated import simulate_week
from crowdgauge.process import stop_on_signals
from crowdgauge.worker.worker import Worker

SIMULATED = "SIMULATED station: the pictures are drawn; the counting, the alerts and the metrics are real."
PRINT_EVERY_S = 3  # when the output is not a terminal


def run_demo(videos: Sequence[Path], listen: Endpoint | None, seconds: float, open_browser: bool) -> None:
    stop = stop_on_signals()
    try:
        listener = bind(listen or Site.model_fields["listen"].default)
    except InputError:
        if listen:
            raise
        listener = bind(Endpoint("127.0.0.1", 0))
    with contextlib.ExitStack() as stack:
        station = None if videos else Station()
        config = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="crowdgauge-"))) / "demo.yaml"
        if station:
            settings = station_settings(station, stack.enter_context(serve_cameras(station)), config.parent)
        else:
            settings = {"name": "Your videos", "cameras": _video_settings(videos)}
        settings["listen"] = str(Endpoint(*listener.getsockname()[:2]))
        config.write_text(yaml.safe_dump(settings, default_flow_style=None, sort_keys=False))

        live_config, true_counts = LiveConfig(ConfigFile(config)), _TrueCounts(station) if station else None
        if station:
            simulate_week(live_config.site, time.time())
        process = stack.enter_context(running(live_config, Role(), listener, truth=true_counts))
        if true_counts and process.worker:
            true_counts.follow(process.worker)
        terminal = Console(markup=False, highlight=False)
        terminal.print(SIMULATED if station else "Playing your videos as cameras, in a loop.", soft_wrap=True)
        terminal.print(f"Console: {live_config.site.console_url}   Ctrl-C stops the demo.")
        if open_browser and terminal.is_terminal:
            webbrowser.open(live_config.site.console_url)
        live = stack.enter_context(Live(console=terminal, auto_refresh=False)) if terminal.is_terminal else None
        end = time.monotonic() + seconds
        for second in itertools.count():
            if stop.wait(1) or time.monotonic() > end:
                return
            zones = site_table(process.roster.statuses(), true_counts() if true_counts else None)
            table = Group(area_table(areas), zones) if (areas := process.roster.areas()) else zones
            if live:
                live.update(table, refresh=True)
            elif second % PRINT_EVERY_S == 0:
                terminal.print(table)


class _TrueCounts:
    """The heads that each simulated camera had in view, in the frame that was last counted."""

    def __init__(self, station: Station) -> None:
        self._station = station
        self._worker: Worker | None = None

    def follow(self, worker: Worker) -> None:
        self._worker = worker

    def __call__(self) -> dict[str, int]:
        cameras = self._worker.cameras if self._worker else {}
        latest = {name: camera.pipeline.latest for name, camera in cameras.items() if name in PINHOLES}
        return {name: self._station.heads_in_view(name, seen.frame.received) for name, seen in latest.items() if seen}


def _video_settings(videos: Sequence[Path]) -> dict[str, object]:
    cameras: dict[str, object] = {}
    for number, video in enumerate(videos, start=1):
        if not video.is_file():
            raise InputError(f"{video}: no such file")
        name = video.stem[:90] if video.stem[:90] not in cameras else f"{video.stem[:90]}-{number}"
        cameras[name] = {"url": video.resolve().as_uri(), "fps": 2, "ignore": ["moved"]}  # a clip may pan or cut
    return cameras
