"""A worker's side of the areas: its cameras' reports go to the coordinator, and their pace follows its demands."""

import time
from collections.abc import Mapping

from redis import Redis

from crowdgauge.store.link import RedisLink
from crowdgauge.store.reports import CameraReport, Demand, publish_reports, published_demands
from crowdgauge.tasks import Task
from crowdgauge.worker.worker import Worker


class AreaLink:
    def __init__(self, worker: Worker, link: RedisLink) -> None:
        self._worker, self._link = worker, link
        self._sent: dict[str, CameraReport | None] = {}

    def reports(self) -> dict[str, CameraReport | None]:
        pipelines = (camera.pipeline for camera in self._worker.cameras.values())
        return {pipeline.name: pipeline.report for pipeline in pipelines if pipeline.reports}

    def follow(self, demands: Mapping[str, Demand]) -> None:
        for name, camera in self._worker.cameras.items():
            camera.pipeline.follow_areas(demands.get(name))

    def through_redis(self) -> Task:
        """For a worker whose coordinator is another process."""
        return Task("reporting to the coordinator", lambda: self._link.attempt(self._exchange), 0.5)

    def _exchange(self, redis: Redis) -> None:
        if not (reports := self.reports()):
            return
        news = {name: report for name, report in reports.items() if report is not self._sent.get(name)}
        publish_reports(redis, news, time.monotonic())
        self._sent = reports
        if (demands := published_demands(redis)) is not None:  # while the coordinator is away, its alerts stand
            self.follow(demands)
