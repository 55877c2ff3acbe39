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
    from crowdgauge.app import running
    from crowdgauge.config.following import ConfigFile
    from crowdgauge.config.live import LiveConfig
    from crowdgauge.config.sharding import Role, Shard
    from crowdgauge.console.server import bind
    from crowdgauge.process import stop_on_signals
    from crowdgauge.watchdog import report_progress, watchdog

    stop = stop_on_signals()
    role = Role.of_shard(share := Shard.parse(shard))
    source = _config(sources, username, set if role.alone else share.share)
    site = source.site if isinstance(source, ConfigFile) else source
    listener = bind(asked := endpoint("--listen", listen) if listen else site.listen)
    address = asked._replace(port=listener.getsockname()[1])
    config = LiveConfig(source, lambda site: site.model_copy(update={"listen": address}))
    with watchdog(), running(config, role, listener) as process:
        while not stop.wait(1):
            if process.supervisor.progressing:
                report_progress()


@app.command()
def check(
    config: Config,
    streams: Annotated[bool, Option("--streams", help="Also try each camera's smaller streams.")] = False,
    as_json: Json = False,
) -> None:
    """Validate a config. Connects to nothing, unless --streams is given."""
    from crowdgauge.models.choice import live_bundle

    site = load_site(config, with_geometry=True)
    bundle = live_bundle(site)
    cameras: dict[str, dict[str, object]] = {}
    for name, camera in site.cameras.items():
        areas = {zone: area and round(area, 2) for zone, (_, area, _) in camera.extents.items()}
        cameras[name] = {"zones": {zone: {"area_m2": area} for zone, area in areas.items()}}
        if not as_json:
            zones = ", ".join(f"{zone} ({area:.1f} m²)" if area else zone for zone, area in areas.items())
            print(f"{name}: {camera.address}; zones: {zones}")
        missing = camera.address.scheme == "file" and not Path(camera.address.shown).is_file()
        for doubt in camera.doubts() + [f"there is no file {camera.address}"] * missing:
            print(f"{config}: warning: cameras.{name}: {doubt}", file=sys.stderr)
    if streams:
        from counting.counter import Counter
        from crowdgauge.onboarding.substreams import compare_site

        for name, compared in compare_site(site, Counter(bundle.folder, "cpu")):
            cameras[name]["smaller_streams"] = compared and compared.to_json()
            for line in () if as_json else compared.lines() if compared else ["no smaller stream could be compared"]:
                print(f"{name}: {line}", flush=True)
    print(json.dumps({"cameras": cameras}) if as_json else f"{config} is valid")


@app.command()
def status(config: Config, as_json: Json = False) -> None:
    """Show a running site. Exits with 1 unless every zone is measured and ok."""
    from pydantic_core import to_json
    from rich.console import Console

    from crowdgauge.alerts.redis_sync import read_states
    from crowdgauge.console.terminal import site_table
    from crowdgauge.coordinator.roster import complete_statuses
    from crowdgauge.store.connection import visit
    from crowdgauge.store.readings import published_statuses

    site = load_site(config)
    with visit(site) as redis:
        cameras = complete_statuses(site, published_statuses(redis, site.cameras), read_states(redis))
    if as_json:
        print(to_json({"cameras": {camera.camera: camera for camera in cameras}}).decode())
    else:
        Console().print(site_table(cameras))
    zones = (zone for camera in cameras for zone in camera.zones.values())
    raise Exit(0 if all(zone.level == "ok" and zone.level_known and zone.measured for zone in zones) else 1)


def _config(sources: list[str], username: str | None, own: "Choose") -> "Site | ConfigFile":
    from counting.formats import VIDEO_SUFFIXES
    from crowdgauge.config.following import ConfigFile
    from crowdgauge.config.site import site_from

    first = Path(sources[0])
    if (
        len(sources) == 1
        and not any(sign in sources[0] for sign in ("://", "@"))
        and first.suffix.lower() not in VIDEO_SUFFIXES
    ):
        return ConfigFile(first, own=own)
    login = {"username": username, "password": os.environ.get(PASSWORD_VARIABLE, "")}
    site = site_from({"cameras": {f"camera-{n}": {"url": url} | login for n, url in enumerate(sources, start=1)}})
    for address in (camera.address for camera in site.cameras.values()):
        if address.scheme == "file" and not Path(address.shown).is_file():
            raise InputError(f"{address}: no such file")
    return site
