"""Retraining's part in a running site: the harvest, the schedule and their metrics. It runs beside the coordinator."""

import time
from collections.abc import Callable, Iterable, Iterator

from crowdgauge.config.live import LiveConfig
from crowdgauge.metrics import CAMERA, Declarations, Sample
from crowdgauge.models.reloader import ModelReloader
from crowdgauge.retraining.frame_store import FrameStore
from crowdgauge.retraining.harvest import CountedFrame, Harvester
from crowdgauge.retraining.outcome import OutcomeLog
from crowdgauge.retraining.schedule import Scheduler, overdue
from crowdgauge.retraining.second_opinion import read_gaps
from crowdgauge.store.status import CameraStatus
from crowdgauge.tasks import Task

METRICS: Declarations = {
    "retraining_outcome": (("outcome",), "1 for how the last retraining ended, or that it is running, or `never`."),
    "retraining_started_timestamp_seconds": ((), "When the last retraining began."),
    "retraining_duration_seconds": ((), "How long it took."),
    "retraining_overdue": ((), "1 when a scheduled retraining should have ended an hour ago, and has not."),
    "camera_teacher_gap_ratio": (
        CAMERA,
        "By what share the serving model reads higher than the teacher, on kept frames.",
    ),
}


class RetrainingService:
    def __init__(
        self,
        config: LiveConfig,
        model: ModelReloader,
        statuses: Callable[[], Iterable[CameraStatus]],
        counted_frame: Callable[[str], CountedFrame | None],
    ) -> None:
        self.harvester = Harvester(FrameStore(config.site.data_dir), counted_frame)
        self.scheduler = Scheduler(config.file.path) if config.file else None
        self._config, self._model, self._statuses = config, model, statuses
        self._started = time.time()

    def tasks(self) -> list[Task]:
        if not (scheduler := self.scheduler):
            return []
        pause_s = min(5, self._config.site.retraining.every)
        return [
            Task("harvesting frames", lambda: self.harvester.run(self._config.site, self._statuses), pause_s),
            Task("the retraining schedule", lambda: scheduler.tick(self._config.site), 1, interrupt=scheduler.stop),
        ]

    def samples(self) -> Iterator[Sample]:
        site = self._config.site
        for camera, gap in read_gaps(site.data_dir, self._model.version or "").items():
            yield "camera_teacher_gap_ratio", (camera,), gap if camera in site.cameras else None
        last = OutcomeLog(site.data_dir).last()
        yield "retraining_outcome", (last.result if last else "never",), 1
        yield "retraining_started_timestamp_seconds", (), last.started if last else None
        yield "retraining_duration_seconds", (), last.seconds if last else None
        yield "retraining_overdue", (), overdue(site, last, self._started, time.time())
