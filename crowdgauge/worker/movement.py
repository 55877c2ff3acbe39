"""One camera's motion over time: what it adds to the zones' readings, its lines, and its arrows."""

import math
from collections.abc import Mapping

from counting.geometry.zones import ZoneGrid, ZoneReading
from counting.motion.arrows import Arrow, arrows_of
from counting.motion.lines import Line, flux_across, points_along
from counting.motion.measures import Layers, mostly_unknown
from counting.motion.movers import Movers, find_movers
from counting.motion.steps import steps_between
from counting.motion.zones import MotionGrid
from counting.runtimes.protocol import Density
from crowdgauge.config.camera import CameraConfig
from crowdgauge.store.movement import LineStatus
from crowdgauge.worker.inspection import Verdict
from crowdgauge.worker.line_counter import LineCounter
from ingest.errors import Fault
from ingest.slots import Frame

MIN_INTERVAL_S = 0.9  # over less, a head that bobs beside a line crosses it again and again
MAX_INTERVAL_S = 5  # that one sample can stand for
MAX_HIDDEN_SHARE = 0.5  # of a line
MAX_UNPAIRED = 3  # samples in a row, before the user is told
TOO_SLOW = "motion cannot be measured: it needs a video of at least 4 frames a second"


class Movement:
    """It costs nothing until it is switched on."""

    def __init__(self) -> None:
        self.on = False
        self.arrows: list[Arrow] = []
        self._counters: dict[str, LineCounter] = {}
        self._grid: MotionGrid | None = None
        self._lines: dict[str, Line | None] = {}
        self._movers: Movers | None = None  # of the last sample that the lines counted
        self._sampled_at, self._unpaired = -math.inf, 0

    def configure(self, camera: CameraConfig, on: bool) -> None:
        """A line that keeps its name keeps its totals."""
        self.on, self._camera, self._grid, self.arrows = on, camera, None, []
        self._counters = {name: self._counters.get(name) or LineCounter() for name in camera.lines}

    @property
    def lines(self) -> dict[str, LineStatus]:
        return {name: counter.status() for name, counter in self._counters.items()}

    @property
    def problem(self) -> str | None:
        return TOO_SLOW if self.on and self._unpaired >= MAX_UNPAIRED else None

    def measure(
        self, frame: Frame, people: Density, grid: ZoneGrid, verdict: Verdict, readings: Mapping[str, ZoneReading]
    ) -> tuple[dict[str, ZoneReading], Layers | None]:
        """The readings with their motion, and its layers with the masks applied."""
        if not self.on:
            return dict(readings), None
        motion_grid, movers = self._grid_for(grid), None
        self._unpaired = 0 if frame.pair else self._unpaired + 1
        frozen = verdict.fault is Fault.FROZEN  # which is not a crowd that has stopped
        if (pair := frame.pair) and not frozen:
            movers = find_movers(pair.first, pair.second, pair.gap_s, people * grid.unmasked, motion_grid.plane)
        self.arrows = arrows_of(movers, motion_grid.plane) if movers else []
        self._count_lines(motion_grid, None if verdict.fault else movers, verdict, frame.received)
        layers = motion_grid.layers(movers, people)
        moving = motion_grid.read(readings, layers) if movers else dict(readings)
        return moving, layers * grid.unmasked if self._camera.masks else layers

    def blind(self, now: float) -> None:
        self.arrows = []
        for counter in self._counters.values():
            counter.miss(now)

    def _count_lines(self, grid: MotionGrid, movers: Movers | None, verdict: Verdict, now: float) -> None:
        interval_s = now - self._sampled_at
        if movers and self._movers and interval_s < MIN_INTERVAL_S:
            return
        before, self._movers, self._sampled_at = self._movers, movers, now
        usable = self._counters and 0 < interval_s <= MAX_INTERVAL_S
        steps = steps_between(before, movers, interval_s, grid.plane) if movers and usable else None
        for name, counter in self._counters.items():
            if not (movers and steps and (line := self._lines[name])):
                counter.miss(now)
                continue
            flux = flux_across(line, steps, movers, grid.plane, interval_s)
            if mostly_unknown(flux.unknown, flux.near) or self._is_hidden(line, grid, verdict):
                counter.miss(now, flux)
            else:
                counter.count(flux, now)

    def _is_hidden(self, line: Line, grid: MotionGrid, verdict: Verdict) -> bool:
        seen = verdict.visibility
        if seen is None or seen.cause in self._camera.ignore or not seen.hidden.any():
            return False
        points = points_along(line)
        at, (rows, columns) = grid.plane.to_picture(points[grid.plane.sees(points)]), seen.hidden.shape
        return bool(
            seen.hidden[(at.imag * rows).astype(int), (at.real * columns).astype(int)].mean() > MAX_HIDDEN_SHARE
        )

    def _grid_for(self, grid: ZoneGrid) -> MotionGrid:
        if self._grid is None or self._grid.grid is not grid:
            self._grid, self._movers = MotionGrid(grid, self._camera.shapes), None
            self._lines = {name: line.on(self._grid.plane) for name, line in self._camera.lines.items()}
        return self._grid
