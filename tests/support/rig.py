"""One camera's decisions, with the time given."""

from functools import partial
from types import SimpleNamespace

import numpy as np

from crowdgauge.alerts.persistence import AlertPersistence
from crowdgauge.alerts.store import AlertStore
from crowdgauge.clock import ManualClock
from crowdgauge.config.site import site_from
from crowdgauge.worker.inspection import Inspection
from crowdgauge.worker.pipeline import CameraPipeline
from crowdgauge.worker.view_store import ViewStore
from ingest.slots import Frame
from tests.support.cameras import LENS


class Rig:
    def __init__(self, folder, rgb, link=None, start=1_800_000_000, **settings):
        self.folder, self.rgb, self.clock = folder, rgb, ManualClock(start)
        self.alerts = AlertStore("test", clock=self.clock)
        self.persistence = AlertPersistence(self.alerts, folder, "0")
        self.feed = SimpleNamespace(problem=None, facts=None)
        self.views = ViewStore(folder, link)
        inspection = Inspection(self.views.recall(["c"])["c"], partial(self.views.remember, "c"))
        self.pipeline = CameraPipeline("c", self.site(**settings), self.alerts, self.feed, inspection, self.clock)

    @property
    def now(self):
        return self.clock.seconds

    @now.setter
    def now(self, seconds):
        self.clock.seconds = seconds

    @property
    def events(self):
        return self.alerts.recent_events()

    def site(self, **settings):
        camera = {"url": "rtsp://h/s", "ignore": ["frozen"]} | settings
        return site_from({"data_dir": self.folder, "timezone": "Europe/London", "cameras": {"c": camera}})

    def see(self, people, seconds=1, rgb=None, size=LENS.size):
        for _ in range(seconds):
            self.now += 1
            frame = Frame(self.rgb if rgb is None else rgb, size, self.now, 0)
            self.pipeline.observe(frame, np.full((36, 64), people / 36 / 64, np.float32))
        self.views.flush()
        return self.pipeline.status()
