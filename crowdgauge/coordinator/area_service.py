"""The coordinator's duty to the areas: each second it gathers the cameras' reports, steps, and publishes."""

import math
import threading
import time
from collections.abc import Iterator, Mapping
from typing import Protocol

from redis import Redis

from crowdgauge.alerts.store import AlertStore
from crowdgauge.clock import SYSTEM_CLOCK
from crowdgauge.config.live import LiveConfig
from crowdgauge.coordinator.area_metrics import area_samples
from crowdgauge.coordinator.areas import SiteAreas
from crowdgauge.coordinator.blind_spot_file import BlindSpotFile
from crowdgauge.coordinator.floor_maps import floor_map
from crowdgauge.coordinator.roster import complete_areas
from crowdgauge.metrics import Sample
from crowdgauge.store.areas import AreaStatus, FloorMap, publish_areas
from crowdgauge.store.link import RedisLink
from crowdgauge.store.readings import FRESH_FOR_S
from crowdgauge.store.reports import CameraReport, Demand, publish_demands, published_reports
from crowdgauge.tasks import Task

STEP_S, SAVE_EVERY_S = 1, 30


class OwnCameras(Protocol):
    """Those of a worker in the coordinator's process. Their areas go on while Redis is down."""

    def reports(self) -> dict[str, CameraReport | None]: ...

    def follow(self, demands: Mapping[str, Demand]) -> None: ...


class AreaService:
    def __init__(
        self, config: LiveConfig, link: RedisLink, alerts: AlertStore, own: OwnCameras | None, alone: bool
    ) -> None:
        self._config, self._link, self._alerts, self._own, self._alone = config, link, alerts, own, alone
        self._areas: SiteAreas | None = None
        self._blind_spot_file = BlindSpotFile(config.site.data_dir)
        self._statuses: list[AreaStatus] = []
        self._maps: dict[str, FloorMap] = {}
        self._stepped_at = -math.inf
        self._lock = threading.Lock()

    def tasks(self) -> list[Task]:
        return [Task("fusing areas", self._step, STEP_S), Task("saving blind spots", self.save, SAVE_EVERY_S)]

    def save(self) -> None:
        with self._lock:
            learned = self._areas.blind_spots() if self._areas else None
        if learned is not None:
            self._blind_spot_file.save(learned)

    def statuses(self) -> list[AreaStatus]:
        return complete_areas(self._config.site, self._statuses if self._is_fresh() else [], self._alerts.states())

    def floor_map(self, plan: str) -> FloorMap | None:
        """It is drawn only when someone asks, and once for each step."""
        with self._lock:
            if not self._areas or plan not in self._areas.floors or not self._is_fresh():
                return None
            if plan not in self._maps:
                self._maps[plan] = floor_map(self._areas.plans[plan], self._areas.floors[plan])
            return self._maps[plan]

    def samples(self) -> Iterator[Sample]:
        plans = self._areas.plans.values() if self._areas else ()
        return area_samples(self.statuses(), [each for plan in plans for each in plan.disagreements])

    def _is_fresh(self) -> bool:
        return time.monotonic() - self._stepped_at < FRESH_FOR_S

    def _step(self) -> None:
        site = self._config.site
        if not (self._areas or site.plans or site.areas):
            return
        with self._lock:
            areas = self._areas or SiteAreas(site, self._alerts, SYSTEM_CLOCK, self._blind_spot_file.load())
            self._areas = areas
            if areas.site is not site:
                areas.configure(site)
        reports = self._own.reports() if self._own else {}
        if not self._alone and (others := list(areas.views.keys() - reports.keys())):
            reports |= self._link.attempt(lambda redis: published_reports(redis, others, time.monotonic())) or {}
        with self._lock:
            self._statuses, self._maps = list(areas.step(reports).values()), {}
            self._stepped_at = time.monotonic()
        demands = areas.demands()
        if self._own:
            self._own.follow(demands)
        self._link.attempt(lambda redis: self._publish(redis, demands))

    def _publish(self, redis: Redis, demands: Mapping[str, Demand]) -> None:
        site = self._config.site
        maps = {plan: drawn for plan in (() if self._alone else site.plans) if (drawn := self.floor_map(plan))}
        publish_areas(redis, self._statuses, maps, time.time(), site.history.readings)
        if not self._alone:
            publish_demands(redis, demands)
