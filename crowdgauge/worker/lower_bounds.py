"""What a spoilt part of the picture means for each zone."""

from collections.abc import Collection
from dataclasses import replace

from counting.geometry.zones import WHOLE_PICTURE, ZoneGrid, ZoneReading
from counting.runtimes.protocol import Density
from crowdgauge.worker.inspection import Verdict
from ingest.edges import Floats, resample, shrink
from ingest.errors import Fault
from ingest.reference import TILES
from ingest.visibility import Visibility

BLIND_SHARE = {Fault.MOVED: 0.2, Fault.OBSTRUCTED: 0.5}  # of the places where a zone's people are
BLIND_SHARE_OTHERWISE, STILL_BLIND_SHARE = 0.33, 0.2
LONGEST_TRAIN_STOP_S = 300
NEGLIGIBLE_PEOPLE, NEGLIGIBLE_SHARE = 0.3, 0.15  # within the counter's own error


class LowerBounds:
    """Readings as lower bounds, each with how much it may miss."""

    def __init__(self, grid: ZoneGrid) -> None:
        self._grid = grid
        self._tiles: dict[str, Floats] = {name: shrink(share, TILES) for name, share in grid.shares.items()}
        self._hidden_since: dict[str, float] = {}
        self._blind: set[str] = set()

    def read(
        self, density: Density, verdict: Verdict, ignored: Collection[str], now: float
    ) -> tuple[dict[str, ZoneReading], dict[str, Fault]]:
        """Each zone's reading, and the cause for each that cannot be seen."""
        readings, seen = self._grid.read(density), verdict.visibility
        if verdict.fault:
            return _unbounded(readings, readings), dict.fromkeys(readings, verdict.fault)
        if seen is None or seen.cause in ignored:
            return _unbounded(readings, readings if verdict.still else ()), {}

        if seen.missed.sum() > NEGLIGIBLE_PEOPLE:
            at_most = self._grid.read(density + resample(seen.missed, density.shape[::-1]))
            readings = {name: _bounded(reading, at_most[name]) for name, reading in readings.items()}
        hidden = self._hidden_zones(seen)
        self._hidden_since = {name: self._hidden_since.get(name, now) for name in hidden}
        patience_s = LONGEST_TRAIN_STOP_S if seen.cause is Fault.OBSTRUCTED else 0
        self._blind = {name for name in hidden if name in self._blind or now - self._hidden_since[name] >= patience_s}
        return _unbounded(readings, readings if verdict.still else hidden), dict.fromkeys(self._blind, seen.cause)

    def _hidden_zones(self, seen: Visibility) -> list[str]:
        blind_share = BLIND_SHARE.get(seen.cause, BLIND_SHARE_OTHERWISE)
        hidden = [
            name
            for name, tiles in self._tiles.items()
            if seen.hidden_share(tiles) >= (STILL_BLIND_SHARE if name in self._blind else blind_share)
        ]
        # In another view, whoever is in a zone stands somewhere else.
        return list(self._tiles) if seen.cause is Fault.MOVED and WHOLE_PICTURE in hidden else hidden


def _bounded(reading: ZoneReading, at_most: ZoneReading) -> ZoneReading:
    def missed(counted: float | None, most: float | None) -> float:
        return most - counted if most and counted is not None and counted < (1 - NEGLIGIBLE_SHARE) * most else 0

    people, per_m2 = missed(reading.people, at_most.people), missed(reading.peak_per_m2, at_most.peak_per_m2)
    return replace(reading, missed_people=people, missed_per_m2=per_m2)


def _unbounded(readings: dict[str, ZoneReading], names: Collection[str]) -> dict[str, ZoneReading]:
    return readings | {name: replace(readings[name], bounded=False) for name in names}
