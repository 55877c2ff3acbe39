"""A model as it is served, on public sets and on degraded pictures: python -m benchmarks.accuracy"""

import argparse
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np
from PIL import Image

from benchmarks.measuring import DATA, print_table
from counting.counter import Counter
from counting.pictures import read_picture
from counting.sizing import SIDE_STEP, Rgb, Size, fit
from crowdgauge.simulator.clip import CameraKind, write_clip
from train.data.datasets import read_dataset
from train.data.sample import Sample
from train.data.selection import select
from train.recipe import Labelled
from train.scores import score, score_by_size

SETS = ["ShanghaiTech/part_B_final", "ShanghaiTech/part_A_final", "Mall", "Beijing-BRT", "empty"]
NOBODY = "photos of nobody"  # the held-out everyday photos in which the teacher sees nobody
ANGLES, TURNED_PICTURES = (20, 45, 90, 135, 180), 12


def samples_of(name: str) -> list[Sample]:
    if name == NOBODY:
        return select(Labelled(path=DATA / "photos", split="val", labels="teacher", label_pixels=140000, people=(0, 0)))
    return read_dataset(DATA / name)


def turned(rgb: Rgb, degrees: float) -> Rgb:
    """At its input size, on a black ground that holds all of it."""
    picture = Image.fromarray(fit(rgb)).rotate(degrees, Image.Resampling.BICUBIC, expand=True)
    return np.pad(np.asarray(picture), ((0, -picture.height % SIDE_STEP), (0, -picture.width % SIDE_STEP), (0, 0)))


def h264(rgb: Rgb) -> Rgb:
    """A keyframe at quantiser 32."""
    with TemporaryDirectory() as folder:
        write_clip(path := Path(folder, "a.mkv"), [rgb], CameraKind(Size(*rgb.shape[1::-1])), "qp=32:ipratio=1")
        with av.open(str(path)) as clip:
            return next(clip.decode(video=0)).to_ndarray(format="rgb24")


def dim(rgb: Rgb) -> Rgb:
    return np.clip(0.35 * rgb + np.random.default_rng(0).normal(0, 4, (*rgb.shape[:2], 1)), 0, 255).astype(np.uint8)


DEGRADATIONS: dict[str, Callable[[Rgb], Rgb]] = {
    "as it is": lambda rgb: rgb,
    "H.264, quantiser 32": h264,
    "half resolution": lambda rgb: cv2.resize(rgb, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA),
    "blur, sigma 1": lambda rgb: cv2.GaussianBlur(rgb, (0, 0), 1),
    "35% of the light, with noise": dim,
    "greyscale": lambda rgb: cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY),
    "352x288": lambda rgb: cv2.resize(rgb, (352, 288), interpolation=cv2.INTER_AREA),
    "enlarged to 3840x2880": lambda rgb: cv2.resize(rgb, (3840, 2880), interpolation=cv2.INTER_CUBIC),
}
# Parts of a 1024x768 picture, as left, top, right and bottom.
PARTS = {"portrait: the middle 432x768": (296, 0, 728, 768), "close up: the nearest 512x384": (256, 384, 768, 768)}


def counts(counter: Counter, samples: Sequence[Sample], degradation: str = "as it is") -> tuple[list[float], list[int]]:
    counted = counter.map(
        lambda sample: counter.count(DEGRADATIONS[degradation](read_picture(sample.picture))).people, samples
    )
    return list(counted), [len(sample.heads_xy) for sample in samples]


def set_rows(counter: Counter, names: Sequence[str]) -> Iterator[tuple[object, ...]]:
    for name in names:
        both = counts(counter, samples_of(name))
        overall, densest = score(*both), score_by_size(*both)[-1]
        shares = (f"{each.bias / each.mean_people:+.1%}" if each.mean_people else "" for each in (overall, densest))
        yield name, overall.images, overall.mean_people, overall.mae, overall.rmse, *shares


def degraded_rows(model: str, counter: Counter, every: int) -> Iterator[tuple[object, ...]]:
    samples = read_dataset(DATA / SETS[0])[::every]
    runs = [(degradation, counter, degradation) for degradation in DEGRADATIONS]
    runs.append(("FP32 instead of INT8", Counter(model, "cpu", precision="float", parallel=True), "as it is"))
    smaller = Counter(model, "cpu", precision="int8", input_pixels=768 * 576, parallel=True)
    runs.append(("input_pixels: 442368", smaller, "as it is"))
    for name, each, degradation in runs:
        yield _row(name, *counts(each, samples, degradation))
    for name, (left, top, right, bottom) in PARTS.items():
        counted = counter.count_all(read_picture(sample.picture)[top:bottom, left:right] for sample in samples)
        inside = (((s.heads_xy >= (left, top)) & (s.heads_xy < (right, bottom))).all(axis=1) for s in samples)
        yield _row(name, [count.people for count in counted], [int(heads.sum()) for heads in inside])


def turned_rows(counter: Counter, names: Sequence[str]) -> Iterator[tuple[object, ...]]:
    for name in names:
        samples = samples_of(name)
        pictures = [read_picture(sample.picture) for sample in samples[:: len(samples) // TURNED_PICTURES]]
        upright, *others = (
            sum(counter.count_fitted(turned(rgb, degrees)).people for rgb in pictures) for degrees in (0, *ANGLES)
        )
        yield name, *(f"{people / upright:.0%}" for people in others)


def _row(name: str, counted: Sequence[float], true: Sequence[int]) -> tuple[object, ...]:
    scores, median = score(counted, true), float(np.median(np.abs(np.subtract(counted, true))))
    return name, scores.mean_people, scores.mae, median, f"{scores.bias / scores.mean_people:+.1%}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="fast")
    parser.add_argument("--sets", nargs="*", default=[*SETS, NOBODY])
    parser.add_argument("--every", type=int, default=4, help="of B's test pictures, one is degraded; 0 for none")
    given = parser.parse_args()
    served = Counter(given.model, "cpu", precision="int8", parallel=True)
    headings = ["set", "pictures", "mean people", "MAE", "RMSE", "bias", "bias, densest quarter"]
    print_table(headings, set_rows(served, given.sets))
    if given.every:
        print_table(
            ["pictures of B", "mean people", "MAE", "median error", "bias"],
            degraded_rows(given.model, served, given.every),
        )
        print_table(["count kept", *(f"{degrees}°" for degrees in ANGLES)], turned_rows(served, SETS[:3]))
