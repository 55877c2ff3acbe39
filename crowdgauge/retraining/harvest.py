"""Keeping varied frames from a site's cameras, within a quota and a retention time."""

import logging
import math
import shutil
import time
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from counting.errors import InputError
from counting.geometry.zones import WHOLE_PICTURE
from counting.heads import doubt
from counting.pictures import from_jpeg
from counting.runtimes.protocol import Density
from crowdgauge.config.live import REMOVAL_GRACE_S
from crowdgauge.config.retraining import Retraining
from crowdgauge.config.site import Site
from crowdgauge.retraining.frame_selection import held_out, kind, kind_of, look_of, seen_before, surplus
from crowdgauge.retraining.frame_store import FrameStore, KeptFrame, frame_id
from crowdgauge.store.status import CameraStatus

log = logging.getLogger(__name__)

OF_A_KIND_A_DAY = 4
NEW_KIND_HASTE = 10  # a kind that was never kept, such as a first crush, may be gone in `every`
FRAMES_A_PASS = 5
SPARE_BYTES = 500 * 10**6  # alerts and Redis share the disk, and come first
SWEEP_EVERY_S = 60


@dataclass(frozen=True, slots=True, eq=False)
class CountedFrame:
    jpeg: bytes  # at input size, with the masks painted over
    density: Density


class Harvester:
    def __init__(self, frame_store: FrameStore, counted_frame: Callable[[str], CountedFrame | None]) -> None:
        self.problem: str | None = None
        self._frame_store, self._counted_frame = frame_store, counted_frame
        self._tried: dict[str, float] = {}
        self._swept = -math.inf
        self._bounds: tuple[float, int] | None = None
        self._bounds_changed = -math.inf

    def run(self, site: Site, statuses: Callable[[], Iterable[CameraStatus]]) -> None:
        """One pass. Old frames go even when the harvest is off."""
        settings, problem = site.retraining, None
        try:
            added = settings.harvest and self._gather(site, statuses())
            if self._settled(settings) and (added or time.monotonic() - self._swept >= SWEEP_EVERY_S):
                self._swept = time.monotonic()
                self._frame_store.evict(
                    surplus(self._frame_store.frames(), time.time() - settings.retention, settings.quota)
                )
        except (InputError, OSError) as error:
            problem = str(error)
        if problem and problem != self.problem:
            log.warning("no frames are being kept: %s", problem)
        self.problem = problem

    def _settled(self, settings: Retraining) -> bool:
        """A config that is half written may have lost its retention or quota, and nothing is deleted for that."""
        bounds = settings.retention, settings.quota
        if self._bounds not in (None, bounds):
            self._bounds_changed = time.monotonic()
        self._bounds = bounds
        return time.monotonic() - self._bounds_changed >= REMOVAL_GRACE_S

    def _gather(self, site: Site, statuses: Iterable[CameraStatus]) -> bool:
        if shutil.disk_usage(site.data_dir).free < SPARE_BYTES:
            raise InputError(f"the disk has under {SPARE_BYTES // 10**6} MB free")
        now, frames = time.time(), self._frame_store.frames()
        if sum(frame.bytes for frame in frames if frame.labelled) >= site.retraining.quota:
            raise InputError("labelled frames fill retraining.quota")
        kept = Counter(map(kind_of, frames))
        today = Counter(kind_of(frame) for frame in frames if now - frame.time < 86400 / 2)
        due = []
        for status in (status for status in statuses if not status.reason):
            alerting = any(zone.level != "ok" for zone in status.zones.values())
            seen = kind(status.camera, now, status.zones[WHOLE_PICTURE].people or 0, alerting)
            waited_s = time.monotonic() - self._tried.get(status.camera, -math.inf)
            if (
                today[seen] < OF_A_KIND_A_DAY
                and waited_s * (1 if kept[seen] else NEW_KIND_HASTE) >= site.retraining.every
            ):
                due.append((kept[seen], -waited_s, status.camera, alerting))
        return sum(self._keep(camera, alerting) for *_, camera, alerting in sorted(due)[:FRAMES_A_PASS]) > 0

    def _keep(self, camera: str, alerting: bool) -> bool:
        self._tried[camera] = time.monotonic()
        if not (seen := self._counted_frame(camera)):
            return False
        rgb = from_jpeg(seen.jpeg)
        if seen_before(look := look_of(rgb), self._frame_store.looks(camera)):
            return False
        now, pixels, people = time.time(), rgb.shape[0] * rgb.shape[1], float(seen.density.sum())
        frame = KeptFrame(
            frame_id(seen.jpeg),
            camera,
            now,
            held_out(now),
            pixels,
            len(seen.jpeg),
            people,
            alerting,
            doubt(seen.density),
        )
        self._frame_store.add(frame, seen.jpeg, look)
        return True
