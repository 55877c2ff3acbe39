"""One camera's decisions, with the time given."""

import time
from functools import partial
from types import SimpleNamespace

import numpy as np

from crowdgauge.config.site import site_from
from crowdgauge.monitor.camera_watch import CameraWatch
from crowdgauge.monitor.inspection import Inspection
from crowdgauge.monitor.views import Views
from crowdgauge.store.ledger import Ledger
from ingest.slots import Frame
from tests.support.cameras import LENS


class Rig:
    def __init__(self, folder, rgb, redis=None, **settings):
        self.folder, self.rgb, self.now = folder, rgb, time.monotonic()
        self.ledger = Ledger(folder / "ledger.json", "test", with_webhook=False)
        self.feed = SimpleNamespace(problem=None, facts=None)
        self.views = Views(folder, redis)
        inspection = Inspection(self.views.recall(["c"])["c"], partial(self.views.remember, "c"))
        self.watch = CameraWatch("c", self.site(**settings), self.ledger, self.feed, inspection)

    def site(self, **settings):
        return site_from(
            {"data_dir": self.folder, "cameras": {"c": {"url": "rtsp://h/s", "ignore": ["frozen"]} | settings}}
        )

    def see(self, people, seconds=1, rgb=None, size=LENS.size):
        for _ in range(seconds):
            self.now += 1
            frame = Frame(self.rgb if rgb is None else rgb, size, self.now, 0)
            self.watch.observe(frame, np.full((36, 64), people / 36 / 64, np.float32))
        self.views.flush(redis_up=True)
        return self.watch.status(self.now)
