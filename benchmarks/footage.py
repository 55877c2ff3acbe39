"""Places as one fixed camera sees them: busy, quiet, and packed."""

import os
from dataclasses import dataclass, field
from itertools import islice

import av
import cv2
import numpy as np

from benchmarks.measuring import DATA
from counting.pictures import read_picture
from counting.sizing import Rgb, Size, resize
from crowdgauge.simulator.floor_plan import standing_crowd
from crowdgauge.simulator.hall import Hall
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer
from crowdgauge.simulator.walking import Walkers
from train.data.datasets import read_dataset

# Beijing-BRT's cameras were turned now and then. Each of these spans of file names has one view.
BRT_VIEWS = {"morning": ("1-20170506104630", "1-20170506115844"), "afternoon": ("1-20170506152537", "1-20170506162628")}


@dataclass(frozen=True, slots=True, eq=False)
class Footage:
    busy: list[Rgb]
    quiet: list[Rgb]
    packed: list[Rgb]
    earlier: list[Rgb] = field(default_factory=list)  # what the camera saw before the place was busy


def mall() -> Footage:
    samples = read_dataset(DATA / "Mall", "train")
    frames = [read_picture(sample.picture) for sample in samples]
    busy = [rgb for rgb, sample in zip(frames, samples, strict=True) if len(sample.heads_xy) >= 33]
    return Footage(busy, [_without_people(frames)], _with_real_crush(frames[0]))


def beijing_brt(view: str) -> Footage:
    """Its frames are minutes apart, so the sun and the buses move between any two. Each is shown twice."""
    first, last = BRT_VIEWS[view]
    samples = [each for each in read_dataset(DATA / "Beijing-BRT", "train") if first <= each.picture.stem <= last]
    busy = [read_picture(each.picture) for each in samples if len(each.heads_xy) >= 14]
    quiet = [read_picture(each.picture) for each in samples if len(each.heads_xy) <= 4]
    earlier = [read_picture(each.picture) for each in samples if 4 < len(each.heads_xy) < 14]
    return Footage(*(_held(each) for each in (busy, quiet, _with_real_crush(busy[0]), earlier)))


def vtest() -> Footage:
    with av.open(os.environ.get("CROWDGAUGE_FOOTAGE", "vtest.avi")) as source:
        frames = [frame.to_ndarray(format="rgb24") for frame in islice(source.decode(video=0), 0, None, 10)]
    return Footage(frames[14:28] + frames[55:76], [_without_people(frames)], _with_real_crush(frames[0]))


def simulated(seed: int, height_m: float, standing: bool) -> Footage:
    """A standing crowd never shows the floor beneath it."""
    rng = np.random.default_rng(seed)
    pinhole = PinholeCamera((10, 4, height_m), (10, 15))
    renderer, walkers, few = Renderer(Hall(rng), pinhole), Walkers(150, rng), Walkers(8, rng)
    walkers.gather(pinhole.looks_at, 0.9 * standing, 2.2, at_once=True)
    busy, quiet = ([renderer.paint(each.advance(1)).rgb for _ in range(12)] for each in (walkers, few))
    return Footage(busy, quiet, [renderer.paint(standing_crowd(4, (1, 5), (19, 26), rng)).rgb for _ in range(2)])


def _held(frames: list[Rgb]) -> list[Rgb]:
    return [rgb for rgb in frames for _ in range(2)]


def _without_people(frames: list[Rgb]) -> Rgb:
    return np.median(frames[::2], axis=0).astype(np.uint8)


def _with_real_crush(rgb: Rgb) -> list[Rgb]:
    """Dense crowds from ShanghaiTech A, over all but the top sixth, and then over everything."""
    samples = [each for each in read_dataset(DATA / "ShanghaiTech/part_A_final", "val") if len(each.heads_xy) > 300]
    packed = []
    for number, sample in enumerate(samples[:6]):
        top = len(rgb) // 6 if number < 3 else 0
        crowd = read_picture(sample.picture)
        lower_part = crowd[len(crowd) // 4 :, : round(0.75 * len(crowd) * rgb.shape[1] / len(rgb))]
        packed.append(cv2.vconcat([rgb[:top], resize(lower_part, Size(rgb.shape[1], len(rgb) - top))][not top :]))
    return packed


PLACES = {
    "Mall": mall,
    "Beijing-BRT, morning": lambda: beijing_brt("morning"),
    "Beijing-BRT, afternoon": lambda: beijing_brt("afternoon"),
    "vtest.avi": vtest,
    "simulator, walking": lambda: simulated(3, 4, standing=False),
    "simulator, standing": lambda: simulated(4, 6.5, standing=True),
}
