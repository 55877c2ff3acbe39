"""A site's zones and areas as tables for the terminal."""

from collections.abc import Iterable, Mapping

from rich import box
from rich.table import Table
from rich.text import Text

from counting.geometry.zones import WHOLE_PICTURE
from crowdgauge.coordinator.roster import worst_first
from crowdgauge.store.areas import AreaStatus
from crowdgauge.store.status import CameraStatus, ZoneStatus

STYLES = {"ok": "green", "warning": "bold yellow", "critical": "bold red"}


def site_table(cameras: Iterable[CameraStatus], truth: Mapping[str, int] | None = None) -> Table:
    rows = worst_first(cameras)
    measured = sum(zone.measured for *_, zone in rows)
    table = Table(
        "camera", "zone", box=box.SIMPLE_HEAD, pad_edge=False, caption=f"{measured} of {len(rows)} zones measured"
    )
    for heading in ("counted", *(() if truth is None else ("true",)), "peak/m²"):
        table.add_column(heading, justify="right")
    table.add_column("state")
    for camera, name, zone in rows:
        known = truth and name == WHOLE_PICTURE and zone.people is not None
        true = [] if truth is None else [str(truth.get(camera.camera, "")) if known else ""]
        counted = "-" if zone.people is None else f"{zone.people:.0f}"
        peak = "" if zone.peak_density is None else f"{zone.peak_density:.1f}"
        table.add_row(Text(camera.camera), Text(name), counted, *true, peak, _state(zone, camera.detail))
    return table


def area_table(areas: Iterable[AreaStatus]) -> Table:
    table = Table("area", box=box.SIMPLE_HEAD, pad_edge=False)
    for heading in ("counted", "peak/m²", "floor seen"):
        table.add_column(heading, justify="right")
    table.add_column("state")
    for area in sorted(areas, key=lambda each: each.severity, reverse=True):
        counted = "-" if area.people is None else f"{area.people:.0f}"
        peak = "" if area.peak_density is None else f"{area.peak_density:.1f}"
        table.add_row(Text(area.area), counted, peak, f"{area.coverage:.0%}", _state(area, area.detail))
    return table


def _state(zone: ZoneStatus, detail: str | None) -> Text:
    if zone.measured and not zone.level_known:
        return Text("unknown: an earlier alert may be standing", "dim")
    if zone.measured:
        return Text(zone.level if zone.limits else "no limit set", STYLES[zone.level] if zone.limits else "")
    standing = Text("") if zone.level == "ok" else Text(f"{zone.level} stands; ", STYLES[zone.level])
    return Text.assemble(standing, (f"unknown: {detail or 'a value that its limits need is missing'}", "dim"))
