"""Density maps as readings of zones."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Literal

import numpy as np

from counting.geometry.calibration import Calibration
from counting.geometry.occlusion import Occlusion, too_flat_beyond_m
from counting.geometry.polygons import Floats, Polygon, coverage
from counting.runtimes.protocol import Density

if TYPE_CHECKING:
    from counting.geometry.patches import Patches

WHOLE_PICTURE = "all"
LARGEST_CELL_M2 = 0.5  # toward the horizon a cell spans metres, and says nothing about density

Kind = Literal["walkway", "stairs", "queue"]
FRUIN_LIMITS: dict[Kind, tuple[float, ...]] = {
    "walkway": (0.31, 0.43, 0.72, 1.08, 2.15),
    "stairs": (0.54, 0.72, 1.08, 1.54, 2.69),
    "queue": (0.83, 1.08, 1.54, 3.59, 5.38),
}


@dataclass(frozen=True, slots=True)
class Zone:
    outline: Polygon = ((0, 0), (1, 0), (1, 1), (0, 1))
    on_floor: bool = False  # the outline is in metres on the floor, and not in the picture
    kind: Kind = "walkway"


@dataclass(frozen=True, slots=True)
class ZoneMotion:
    """What needs metres is None without a calibration."""

    speed: float | None = None  # m/s; None where nobody is
    direction: float | None = None  # degrees from the x axis toward the y axis; None where nobody walks
    flow: float | None = None  # people a minute, for each metre of width
    counterflow: float = 0  # the share of those walking who go against the main direction
    pressure: float | None = None  # per square second: density times the variance of velocity
    stalled: float | None = None  # nearly still people per m2, in the worst patch
    walking: float = 0  # people
    stalled_at_most: float = 0  # if all whose motion is not known were still too


@dataclass(frozen=True, slots=True)
class ZoneReading:
    people: float | None  # None for a floor zone whose calibration is void
    per_m2: float | None = None  # these three are None without a calibration
    peak_per_m2: float | None = None
    grade: str | None = None
    missed_people: float = 0  # how many more there may be, where the picture is spoilt
    missed_per_m2: float = 0  # the same, for the peak
    bounded: bool = True  # False if nothing says how many are missed
    motion: ZoneMotion | None = None  # None where it is off, or could not be measured
    parts: tuple[ZoneReading, ...] = ()  # of a sum


def fruin_grade(per_m2: float, kind: Kind) -> str:
    return "ABCDEF"[bisect_left(FRUIN_LIMITS[kind], per_m2)]


class ZoneGrid:
    """A camera's zones, laid over density maps of one shape."""

    def __init__(
        self,
        zones: Mapping[str, Zone],
        masks: Sequence[Polygon],
        calibration: Calibration | None,
        shape: tuple[int, int],
    ) -> None:
        self._zones = dict(zones)
        masked = np.minimum(sum((coverage(mask, *shape) for mask in masks), np.zeros(shape)), 1)
        self.unmasked = (1 - masked).astype(np.float32)
        self.shares: dict[str, Density] = {}  # of each cell
        self.cells: dict[str, float] = {}  # that are surely outside the masks: both may cut through the same cell
        for name, zone in zones.items():
            outline = (calibration.outline(zone.outline) if calibration else ()) if zone.on_floor else zone.outline
            inside = coverage(outline, *shape)
            self.shares[name] = (inside * self.unmasked).astype(np.float32)
            self.cells[name] = float(np.maximum(inside - masked, 0).sum())
        self._shares = np.array([share.ravel() for share in self.shares.values()])
        self._cell_m2, self._cell_xy = _cells_on_head_plane(calibration, *shape)
        self.measurable = (self._cell_m2 > 0).astype(np.float32)
        self.calibration = calibration
        # Not a matrix product, which would wake all of BLAS's threads for a moment's work.
        self.area_m2 = {
            name: float((share.ravel() * self._cell_m2).sum()) or None for name, share in self.shares.items()
        }

    def with_hidden_heads(self, density: Density) -> Density:
        """The counter's map, with the people added whom others hide. Only a calibration can tell how many."""
        return density * self._occlusion.factors(density * self.unmasked) if self._occlusion else density

    def too_flat_share(self, zone: str) -> float:
        """Of the zone's area, what is seen at so low an angle that a dense crowd looks much like a crush."""
        if not self.calibration or not (area_m2 := self.area_m2[zone]):
            return 0
        flat = np.hypot(*(self._cell_xy - self.calibration.camera_xy).T) > too_flat_beyond_m(self.calibration)
        return float((self.shares[zone].ravel() * self._cell_m2)[flat].sum() / area_m2)

    def read(self, density: Density) -> dict[str, ZoneReading]:
        cells = density.ravel()
        sums = self._shares @ np.column_stack([cells, cells * self.measurable])
        readings = {}
        for (name, zone), (people, measurable) in zip(self._zones.items(), sums.tolist(), strict=True):
            if area_m2 := self.area_m2[name]:
                mean = measurable / area_m2
                peak = max(mean, self._patches[name].peak_per_m2(cells))
                readings[name] = ZoneReading(people, mean, peak, fruin_grade(mean, zone.kind))
            else:
                readings[name] = ZoneReading(None if zone.on_floor and not self.calibration else people)
        return readings

    def peak_per_m2(self, zone: str, density: Density) -> float:
        """Of a zone that has an area."""
        return self._patches[zone].peak_per_m2(density.ravel())

    @cached_property
    def _occlusion(self) -> Occlusion | None:
        open_m2 = self._cell_m2 * self.unmasked.ravel()
        return Occlusion(self.calibration, open_m2, self._cell_xy) if self.calibration else None

    @cached_property
    def _patches(self) -> dict[str, Patches]:
        from counting.geometry.patches import Patches  # an uncalibrated site need not load SciPy

        zones = zip(self._zones, self._shares, strict=True)
        return {name: Patches(share, self._cell_m2, self._cell_xy) for name, share in zones if self.area_m2[name]}


def _cells_on_head_plane(calibration: Calibration | None, rows: int, columns: int) -> tuple[Floats, Floats]:
    """Each cell's area, zero where it cannot be measured, and its position."""
    if calibration is None:
        return np.zeros(rows * columns), np.zeros((0, 2))
    corners = calibration.head_positions(
        np.dstack(np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)))
    )
    one, other = corners[1:, 1:] - corners[:-1, :-1], corners[1:, :-1] - corners[:-1, 1:]
    m2 = np.abs(one[..., 0] * other[..., 1] - one[..., 1] * other[..., 0]) / 2
    return np.where(m2 <= LARGEST_CELL_M2, m2, 0).ravel(), (corners[:-1, :-1] + one / 2).reshape(-1, 2)
