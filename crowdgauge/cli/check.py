"""The command that validates a config."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option, Typer

from crowdgauge.cli.options import Config, Json, load_site

if TYPE_CHECKING:
    from crowdgauge.config.site import Site

app = Typer()

Say = Callable[[str], object]


@app.command()
def check(
    config: Config,
    streams: Annotated[bool, Option("--streams", help="Also try each camera's smaller streams.")] = False,
    as_json: Json = False,
) -> None:
    """Validate a config. Connects to nothing, unless --streams is given."""
    from crowdgauge.models.choice import live_bundle

    def say(line: str) -> None:
        if not as_json:
            print(line, flush=True)

    site = load_site(config, with_geometry=True)
    bundle = live_bundle(site)
    cameras, areas = dict(_cameras(site, say)), dict(_areas(site, say))
    for key, doubt in _doubts(site):
        print(f"{config}: warning: {key}: {doubt}", file=sys.stderr)
    if streams:
        for name, found in _smaller_streams(site, bundle.folder, say):
            cameras[name]["smaller_streams"] = found
    print(json.dumps({"cameras": cameras, "areas": areas}) if as_json else f"{config} is valid")


def _cameras(site: Site, say: Say) -> Iterator[tuple[str, dict[str, object]]]:
    for name, camera in site.cameras.items():
        sizes = {zone: extent.area_m2 and round(extent.area_m2, 2) for zone, extent in camera.extents.items()}
        zones = ", ".join(f"{zone} ({m2:.1f} m²)" if m2 else zone for zone, m2 in sizes.items())
        say(f"{name}: {camera.address}; zones: {zones}")
        yield name, {"zones": {zone: {"area_m2": m2} for zone, m2 in sizes.items()}}


def _areas(site: Site, say: Say) -> Iterator[tuple[str, object]]:
    from crowdgauge.config.area_extents import describe_area

    for name in site.areas:
        area = describe_area(site.places, name)
        say(f"area {name}: {area}")
        yield name, asdict(area)


def _doubts(site: Site) -> Iterator[tuple[str, str]]:
    for name, camera in site.cameras.items():
        yield from ((f"cameras.{name}", doubt) for doubt in camera.doubts())
        if camera.address.scheme == "file" and not Path(camera.address.shown).is_file():
            yield f"cameras.{name}", f"there is no file {camera.address}"
    yield from site.places.doubts()


def _smaller_streams(site: Site, model: Path, say: Say) -> Iterator[tuple[str, object]]:
    from counting.counter import Counter
    from crowdgauge.onboarding.substreams import compare_site

    for name, compared in compare_site(site, Counter(model, "cpu")):
        for line in compared.lines() if compared else ["no smaller stream could be compared"]:
            say(f"{name}: {line}")
        yield name, compared and compared.to_json()
