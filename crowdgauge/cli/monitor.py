"""Commands that run the monitor, or look at it."""

import math
import os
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
def status(config: Config, as_json: Json = False) -> None:
    """Show a running site. Exits with 1 unless every zone and area is measured and ok."""
    from pydantic_core import to_json
    from rich.console import Console

    from crowdgauge.alerts.redis_sync import read_states
    from crowdgauge.console.terminal import area_table, site_table
    from crowdgauge.coordinator.roster import complete_areas, complete_statuses
    from crowdgauge.store.areas import published_areas
    from crowdgauge.store.connection import visit
    from crowdgauge.store.readings import published_statuses

    site = load_site(config)
    with visit(site) as redis:
        cameras = complete_statuses(site, published_statuses(redis, site.cameras), states := read_states(redis))
        areas = complete_areas(site, published_areas(redis, site.areas), states)
    if as_json:
        named = {"cameras": {camera.camera: camera for camera in cameras}, "areas": {area.area: area for area in areas}}
        print(to_json(named).decode())
    else:
        Console().print(*[area_table(areas)] if areas else [], site_table(cameras))
    zones = [*areas, *(zone for camera in cameras for zone in camera.zones.values())]
    raise Exit(0 if all(zone.level == "ok" and zone.level_known and zone.measured for zone in zones) else 1)


def _config(sources: list[str], username: str | None, own: Choose) -> Site | ConfigFile:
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
