"""Simulated walkers in front of one camera's pipeline. The pictures are rendered, and the density is the true one."""

from functools import cache
from types import SimpleNamespace

import cv2
import numpy as np

from crowdgauge.alerts.store import AlertStore
from crowdgauge.clock import ManualClock
from crowdgauge.config.site import site_from
from crowdgauge.simulator.floor_plan import marks_of
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.people import random_look
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer
from crowdgauge.simulator.trajectories import Trajectory, crowd_at
from crowdgauge.worker.inspection import Inspection
from crowdgauge.worker.pipeline import CameraPipeline
from ingest.slots import Frame, PicturePair

LENS = PinholeCamera((10, 8, 7), (10, 14), 55, (640, 384))
SQUARE = [[8, 12], [12, 12], [12, 16], [8, 16]]
ACROSS = [[7, 14], [13, 14]]  # forward is toward the camera
GAP_S = 0.08


@cache
def renderer(lens):
    return Renderer(Hall(np.random.default_rng(3)), lens)


@cache
def looks():
    rng = np.random.default_rng(4)
    return [random_look(rng) for _ in range(400)]


def stream(speed, lanes=(8.5, 9.5, 10.5, 11.5), spacing=1.5, seconds=30, ends=(10, 18), seed=0):
    """Lanes of people who walk along y. A negative speed is toward the camera."""
    rng, times = np.random.default_rng(seed), np.arange(0, seconds + 1, 0.1)
    starts = np.arange(ends[0] - max(speed, 0) * seconds, ends[1] - min(speed, 0) * seconds, spacing)
    people = []
    for x, y in ((x, y + rng.uniform(-0.2, 0.2) * spacing) for x in lanes for y in starts):
        sway = 0.025 * np.sin(2 * np.pi * (times / rng.uniform(1.2, 1.8) + rng.random(2)[:, None]))
        path = np.column_stack([np.full_like(times, x), y + speed * times]) + sway.T
        if (inside := (path[:, 1] > ends[0]) & (path[:, 1] < ends[1])).sum() > 1:
            people.append(Trajectory(times[inside], path[inside]))
    return people


def packed(speed, seconds=30):
    """Three people to the square metre."""
    return stream(speed, np.arange(8.3, 12, 0.57), 0.57, seconds, (12, 16))


def calibration(lens=LENS, mirror=1, **more):
    marks = zip(marks_of(lens, SQUARE), SQUARE, strict=True)
    points = [{"image": mark, "floor": [x, mirror * y]} for mark, (x, y) in marks]
    return {"size": list(lens.size), "height": lens.position[2], "points": points} | more


def density_of(heads_xy, size):
    shape = size[1] // 8, size[0] // 8
    fine = np.histogram2d(*heads_xy.T[::-1], (4 * shape[0], 4 * shape[1]), ((0, size[1]), (0, size[0])))[0]
    return cv2.GaussianBlur(fine, (0, 0), 3).reshape(shape[0], 4, shape[1], 4).sum(axis=(1, 3)).astype(np.float32)


def pair_at(people, time_s, lens=LENS):
    first, second = (renderer(lens).paint(crowd_at(people, looks(), each)) for each in (time_s, time_s + GAP_S))
    return first.rgb, second.rgb, density_of(first.heads_xy, lens.size)


def grey(rgb):
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def camera(**settings):
    usual = {"url": "rtsp://192.0.2.1/s", "ignore": ["frozen", "moved"], "calibration": calibration()}
    return usual | {"motion": True, "zones": {"z": {"floor": SQUARE}}} | settings


def limited(kind="walkway", **limit):
    return {"z": {"floor": SQUARE, "kind": kind, "alerts": {"critical": limit}}}


class Watcher:
    def __init__(self, site=None, name="c", lens=LENS, clock=None, **settings):
        self.clock, self.lens = clock or ManualClock(1_800_000_000), lens
        self.alerts, self.feed = AlertStore("test", clock=self.clock), SimpleNamespace(problem=None, facts=None)
        self.site = site or site_from({"cameras": {name: camera(**settings)}})
        self.pipeline = CameraPipeline(name, self.site, self.alerts, self.feed, Inspection(), self.clock)

    @property
    def events(self):
        return self.alerts.recent_events()

    @property
    def zone(self):
        return self.pipeline.status().zones["z"]

    @property
    def lines(self):
        return self.pipeline.status().lines

    def show(self, first, second, density):
        pair = None if second is None else PicturePair(grey(first), grey(second), GAP_S)
        self.pipeline.observe(Frame(first, self.lens.size, self.clock.seconds, 0, pair=pair), density)
        return self

    def watch(self, people, seconds=2, every_s=2, spoil=lambda first, second: (first, second), since_s=0):
        for time_s in since_s + np.arange(every_s, seconds + 1e-6, every_s):
            self.clock.seconds += every_s
            first, second, density = pair_at(people, time_s, self.lens)
            self.show(*spoil(first, second), density)
        return self

    def hold(self, pair, seconds, paired=True):
        """The same two pictures, again and again."""
        for _ in range(seconds // 2):
            self.clock.seconds += 2
            self.show(pair[0], pair[1] if paired else None, pair[2])
        return self
