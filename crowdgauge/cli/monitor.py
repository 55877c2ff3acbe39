"""Commands that run the monitor, or look at it."""

import json
import math
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option, Typer

from counting.errors import InputError
from crowdgauge.cli.options import PASSWORD_VARIABLE, Config, Json, Username, endpoint, load_site

if TYPE_CHECKING:
    from crowdgauge.config.following import ConfigFile
    from crowdgauge.config.site import Choose, Site

app = Typer()

Listen = Annotated[str | None, Option(metavar="HOST:PORT", help="Where the console and /metrics are served.")]


@app.command()
def demo(
    videos: Annotated[list[Path] | None, Argument(help="Your own videos, instead of the simulation.")] = None,
    listen: Listen = None,
    seconds: Annotated[float | None, Option(min=0, help="Stop after this long.")] = None,
    browser: Annotated[bool, Option(help="Open the console.")] = True,
) -> None:
    """Run the whole system on a simulated station."""
    from crowdgauge.demo.run import run_demo

    run_demo(
        videos or [],
        endpoint("--listen", listen) if listen else None,
        math.inf if seconds is None else seconds,
        browser,
    )


@app.command()
def run(
    sources: Annotated[list[str], Argument(metavar="CONFIG | URL...")],
    shard: Annotated[str, Option(metavar="I/N", help="Watch share I of N; I counts from 0.")] = "0/1",
    listen: Listen = None,
    username: Username = None,
) -> None:
    """Watch cameras until stopped."""
    from crowdgauge.console.server import bind, serving, stop_on_signals
    from crowdgauge.monitor.service import Monitor
    from crowdgauge.monitor.sharding import Shard
    from crowdgauge.watchdog import report_progress, watchdog

    stop = stop_on_signals()
    share = Shard.parse(shard)
    site, config = _site(sources, username, set if share.alone else share.share)
    listener = bind(address := endpoint("--listen", listen) if listen else site.listen)
    site = site.model_copy(update={"listen": address._replace(port=listener.getsockname()[1])})
    with watchdog(), serving(monitor := Monitor(site, config, share), listener):
        while not stop.wait(1):
            monitor.tick()
            if monitor.worker.progressing:
                report_progress()


@app.command()
def check(config: Config, as_json: Json = False) -> None:
    """Validate a config. Connects to nothing."""
    from crowdgauge.models.choice import live_bundle

    site = load_site(config, with_geometry=True)
    live_bundle(site)
    cameras = {}
    for name, camera in site.cameras.items():
        areas = {zone: area and round(area, 2) for zone, (_, area, _) in camera.extents.items()}
        cameras[name] = {"zones": {zone: {"area_m2": area} for zone, area in areas.items()}}
        if not as_json:
            zones = ", ".join(f"{zone} ({area:.1f} m²)" if area else zone for zone, area in areas.items())
            print(f"{name}: {camera.address}; zones: {zones}")
        missing = camera.address.scheme == "file" and not Path(camera.address.shown).is_file()
        for doubt in camera.doubts() + [f"there is no file {camera.address}"] * missing:
            print(f"{config}: warning: cameras.{name}: {doubt}", file=sys.stderr)
    print(json.dumps({"cameras": cameras}) if as_json else f"{config} is valid")


@app.command()
def status(config: Config, as_json: Json = False) -> None:
    """Show a running site. Exits with 1 unless every zone is measured and ok."""
    from pydantic_core import to_json
    from rich.console import Console

    from crowdgauge.monitor.roster import published_statuses, roster
    from crowdgauge.monitor.table import site_table
    from crowdgauge.store.alert_sync import read_standing
    from crowdgauge.store.connection import visit

    site = load_site(config)
    with visit(site) as redis:
        cameras = roster(site, published_statuses(redis, site.cameras), read_standing(redis))
    if as_json:
        print(to_json({"cameras": {camera.camera: camera for camera in cameras}}).decode())
    else:
        Console().print(site_table(cameras))
    raise Exit(any(zone.level != "ok" or not zone.measured for camera in cameras for zone in camera.zones.values()))


def _site(sources: list[str], username: str | None, own: "Choose") -> tuple["Site", "ConfigFile | None"]:
    from counting.formats import VIDEO_SUFFIXES
    from crowdgauge.config.following import ConfigFile
    from crowdgauge.config.site import site_from

    first = Path(sources[0])
    if (
        len(sources) == 1
        and not any(sign in sources[0] for sign in ("://", "@"))
        and first.suffix.lower() not in VIDEO_SUFFIXES
    ):
        return (config := ConfigFile(first, own=own)).site, config
    login = {"username": username, "password": os.environ.get(PASSWORD_VARIABLE, "")}
    site = site_from({"cameras": {f"camera-{n}": {"url": url} | login for n, url in enumerate(sources, start=1)}})
    for address in (camera.address for camera in site.cameras.values()):
        if address.scheme == "file" and not Path(address.shown).is_file():
            raise InputError(f"{address}: no such file")
    return site, None
