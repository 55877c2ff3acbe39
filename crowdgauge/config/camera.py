"""One camera's settings."""

import math
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainValidator,
    PositiveInt,
    PrivateAttr,
    SecretStr,
    ValidationInfo,
    model_validator,
)

from counting.geometry.calibration import Calibration, calibrate
from counting.geometry.head_size import sufficient_pixels
from counting.geometry.polygons import area
from counting.geometry.zones import WHOLE_PICTURE, Kind, Zone, ZoneGrid
from counting.schema import LocalPath, Strict
from counting.sizing import PIXEL_RANGE, STANDARD_PIXELS, input_size
from crowdgauge.config.limits import Alerts
from crowdgauge.config.lines import MAX_LINES, LineConfig, check_lines
from crowdgauge.config.out_of_service import OutOfService
from crowdgauge.config.pins import PinFolder
from crowdgauge.config.values import FloorOutline, Metres, Name, PictureOutline, Relative, problem
from ingest.address import Address, parse_address
from ingest.aspect import parse_aspect
from ingest.net.tls import Trust, parse_fingerprint
from ingest.source import Source

NOMINAL_STRIDE = 8
FPS_RANGE = (0.05, 120)


def _fps(value: object) -> object:
    if value in ("auto", "all"):
        return value
    try:
        if FPS_RANGE[0] <= (number := float(str(value))) <= FPS_RANGE[1]:
            return number
    except ValueError:
        pass
    raise ValueError(f'expected "auto", "all", or a number from {FPS_RANGE[0]} to {FPS_RANGE[1]}')


def _quarter_turns(degrees: int) -> int:
    if degrees not in (0, 90, 180, 270):
        raise ValueError("expected 90, 180 or 270: the degrees by which to turn the picture clockwise")
    return degrees


def _surveying(info: ValidationInfo) -> bool:
    return bool((info.context or {}).get("geometry", True))


class Extent(NamedTuple):
    cells: float
    area_m2: float | None  # that can be measured
    too_flat_share: float


class MarkedPoint(Strict):
    image: tuple[Relative, Relative]
    floor: tuple[Metres, Metres]


class CalibrationConfig(Strict):
    plan: Name | None = None  # whose coordinates the points are in
    size: tuple[PositiveInt, PositiveInt]
    height: Annotated[float, Field(gt=0, le=200)]
    points: Annotated[tuple[MarkedPoint, ...], Field(min_length=4, max_length=20)]

    @model_validator(mode="after")
    def _solvable(self, info: ValidationInfo) -> Self:
        if _surveying(info):
            self.solve()
        return self

    @lru_cache(8192)  # noqa: B019 - a reload solves only the cameras that changed
    def solve(self) -> Calibration:
        marks, spots = [point.image for point in self.points], [point.floor for point in self.points]
        return calibrate(self.size, self.height, marks, spots, from_plan=self.plan is not None)


class ZoneConfig(Strict):
    polygon: PictureOutline | None = None
    floor: FloorOutline | None = None
    kind: Kind = "walkway"
    alerts: Alerts = Alerts()

    @model_validator(mode="after")
    def _one_outline(self) -> Self:
        if (self.polygon is None) == (self.floor is None):
            raise ValueError('give either "polygon", in the picture, or "floor", in metres')
        return self


class CameraDefaults(Strict):
    group: Name | None = None
    username: str | None = None
    password: SecretStr = SecretStr("")
    ca_file: LocalPath | None = None
    fingerprint: Annotated[str, AfterValidator(parse_fingerprint)] | None = None
    fps: Annotated[Literal["auto", "all"] | float, PlainValidator(_fps)] = "auto"
    given_pixels: Annotated[int, Field(ge=PIXEL_RANGE[0], le=PIXEL_RANGE[1])] | None = Field(
        default=None, alias="input_pixels"
    )
    decoder: Literal["auto", "cpu"] = "auto"
    rotate: Annotated[int, AfterValidator(_quarter_turns)] = 0
    aspect: Annotated[float, BeforeValidator(parse_aspect)] | None = None
    ignore: frozenset[Literal["dark", "blurred", "hazy", "noisy", "frozen", "moved", "rotated", "late"]] = frozenset()
    masks: Annotated[tuple[PictureOutline, ...], Field(max_length=100)] = ()
    kind: Kind = "walkway"
    alerts: Alerts = Alerts()
    motion: bool = False
    calibration: CalibrationConfig | None = None
    zones: Annotated[dict[Name, ZoneConfig], Field(max_length=100)] = Field(default_factory=dict)


class CameraConfig(CameraDefaults):
    url: Annotated[SecretStr, Field(min_length=1)]
    out_of_service: OutOfService | None = None
    lines: Annotated[dict[Name, LineConfig], Field(max_length=MAX_LINES)] = Field(default_factory=dict)
    _address: Address = PrivateAttr()

    @model_validator(mode="after")
    def _usable(self, info: ValidationInfo) -> Self:
        folder = (info.context or {}).get("folder", Path())
        try:
            url, password = self.url.get_secret_value(), self.password.get_secret_value()
            self._address = parse_address(url, self.username, password, folder)
        except ValueError as error:
            raise problem(str(error), "url") from None
        if WHOLE_PICTURE in self.zones:
            raise problem('"all" is the whole picture; put its alerts on the camera', "zones", WHOLE_PICTURE)
        for name, alerts in self.zone_alerts.items() if _surveying(info) else ():
            self._check_zone(name, alerts)
        if self.lines and _surveying(info):
            check_lines(self.lines, self.fps, self._nominal_grid())
        return self

    def _check_zone(self, name: str, alerts: Alerts) -> None:
        """A zone that can never read high would be an all-clear for ever."""
        within = () if name == WHOLE_PICTURE else ("zones", name)
        on_floor = self.shapes[name].on_floor
        by_density = alerts.need_calibration
        if (on_floor or by_density) and not self.calibration:
            what, key = ("a floor zone", "floor") if on_floor else (f"a {by_density} limit", "alerts")
            raise problem(f'{what} needs the camera\'s "calibration"', *within, key)
        cells, area_m2, _ = self.extents[name]
        if cells < 0.5:
            raise problem("none of it is in the picture" + (", outside the masks" if self.masks else ""), *within)
        if (on_floor or by_density) and not area_m2:
            raise problem("it lies too near the horizon for its area to be measured", *within)

    @property
    def address(self) -> Address:
        return self._address

    @cached_property
    def input_pixels(self) -> int:
        """The area at which its pictures are counted."""
        if self.given_pixels or not self.calibration:
            return self.given_pixels or STANDARD_PIXELS
        return sufficient_pixels(self.calibration.solve(), self.masks)

    def source(self, data_dir: Path) -> Source:
        trust = Trust(PinFolder(data_dir), self.fingerprint, self.ca_file)
        return Source(self.address, trust, self.rotate, self.aspect, self.decoder == "auto", "late" not in self.ignore)

    @property
    def drawn_on(self) -> bool:
        return bool(self.zones or self.masks or self.calibration or self.lines)

    @property
    def measures_motion(self) -> bool:
        return self.motion or bool(self.lines) or any(alerts.need_motion for alerts in self.zone_alerts.values())

    @cached_property
    def shapes(self) -> dict[str, Zone]:
        drawn = {name: Zone(z.floor or z.polygon or (), z.floor is not None, z.kind) for name, z in self.zones.items()}
        return {WHOLE_PICTURE: Zone(kind=self.kind)} | drawn

    @cached_property
    def zone_alerts(self) -> dict[str, Alerts]:
        return {WHOLE_PICTURE: self.alerts} | {name: zone.alerts for name, zone in self.zones.items()}

    @cached_property
    def extents(self) -> dict[str, Extent]:
        """Of each zone, for a picture like the one that was calibrated."""
        if not self.drawn_on:
            return {WHOLE_PICTURE: Extent(math.inf, None, 0)}
        grid = self._nominal_grid()
        return {name: Extent(grid.cells[name], grid.area_m2[name], grid.too_flat_share(name)) for name in self.shapes}

    def _nominal_grid(self) -> ZoneGrid:
        source = self.calibration.size if self.calibration else (1920, 1080)
        size = input_size(*source, self.input_pixels)
        return self.grid(source, (size.height // NOMINAL_STRIDE, size.width // NOMINAL_STRIDE))

    def grid(self, source_size: tuple[int, int], shape: tuple[int, int]) -> ZoneGrid:
        """The zones over density maps of `shape`. A picture of another aspect ratio voids the calibration."""
        calibration = self.calibration.solve() if self.calibration else None
        return ZoneGrid(
            self.shapes, self.masks, calibration if calibration and calibration.suits(*source_size) else None, shape
        )

    def doubts(self) -> list[str]:
        """What is allowed, but probably not meant."""
        doubts = []
        if self.calibration and not (solved := self.calibration.solve()).height_agrees:
            heights = f"{solved.implied_height_m:.1f} m up, not {solved.height_m:g} m"
            doubts.append(f"the calibration points put it {heights}; measure both again")
        for name, zone in self.zones.items():
            if zone.floor and (share := (self.extents[name].area_m2 or 0) / area(zone.floor)) < 0.9:
                doubts.append(
                    f'only {share:.0%} of zone "{name}" can be measured; the rest is out of view, masked or too far'
                )
        for name in (name for name, alerts in self.zone_alerts.items() if alerts.by_level() or name in self.zones):
            if (share := self.extents[name].too_flat_share) > 0.2:
                doubts.append(
                    f'{share:.0%} of zone "{name}" is seen at too flat an angle to tell 3 people per m² from 5, so a '
                    "dense crowd there may alert early; mount the camera higher or nearer"
                )
        for name, alerts in self.zone_alerts.items():
            doubts += [f'zone "{name}" {doubt}' for doubt in alerts.doubts(self.shapes[name].kind)]
        return doubts
