"""Labelled frames, made by the steps of GCC (Wang, Gao, Lin and Yuan, CVPR 2019) and written in its layout."""

import json
from bisect import bisect_left
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import cv2
import numpy as np
import scipy
from numpy.random import Generator

from counting.errors import InputError
from counting.sizing import Rgb
from crowdgauge.simulator.hall import LENGTH_M, WIDTH_M, Hall
from crowdgauge.simulator.pinhole import PinholeCamera
from crowdgauge.simulator.renderer import Renderer, View
from crowdgauge.simulator.walking import Walkers
from train.data.gcc import LISTS

CAMERAS_PER_SCENE = 4
FRAMES_PER_CAMERA = 3
LEVEL_LIMITS = (10, 25, 50, 100, 300, 600, 1000, 2000, 4000)
HAZE_BY_WEATHER = (0.0, 0.04, 0.14, 0.25, 0.12, 0.07, 0.0)  # clear, clouds, rain, fog, thunder, overcast, sunny

Range = tuple[float, float]


def simulate(folder: Path, frames: int, seed: int = 0) -> Iterator[Path]:
    """Write `frames` pictures with their labels, yielding each one's path."""
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: not empty; simulate into a new folder")
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(seed)
    with ExitStack() as stack:
        lists = {split: stack.enter_context((folder / name).open("w")) for split, name in LISTS.items()}
        for number, (camera, pinhole, view) in zip(range(frames), _views(rng), strict=False):
            hour, weather = int(rng.integers(24)), int(rng.integers(len(HAZE_BY_WEATHER)))
            stamp, heads_yx = f"{number:010}", view.heads_xy[:, ::-1].round(1)
            labels = {
                "image_info": heads_yx.tolist(),
                "weather": weather,
                "timeInfo": [hour, 0, 0],
                "roi": [[0, 0], [WIDTH_M, 0], [WIDTH_M, LENGTH_M], [0, LENGTH_M]],
                "camera": {
                    "position": pinhole.position,
                    "looks_at": pinhole.looks_at,
                    "fov": pinhole.field_of_view_degrees,
                },
            }
            bgr = expose(view.rgb, hour, weather, rng)[..., ::-1]
            paths = {
                suffix: folder / camera / f"{suffix}s" / f"{stamp}.{'png' if suffix == 'seg' else suffix}"
                for suffix in ("png", "jpg", "json", "mat", "seg")
            }
            for path in paths.values():
                path.parent.mkdir(parents=True, exist_ok=True)
            paths["json"].write_text(json.dumps(labels))
            scipy.io.savemat(paths["mat"], {"image_info": heads_yx})
            for kind, picture in (("seg", view.people_mask * np.uint8(255)), ("jpg", bgr), ("png", bgr)):
                paths[kind].write_bytes(cv2.imencode(paths[kind].suffix, picture)[1].tobytes())
            level = bisect_left(LEVEL_LIMITS, len(heads_yx))
            for split in _splits_of(number):
                lists[split].write(f"{level} {hour} {weather} /{camera} {stamp} {len(heads_yx)}\n")
            yield paths["png"]


def _splits_of(frame: int) -> list[str]:
    """As in GCC, a quarter is held out: of the frames, of each scene's cameras, or of the scenes."""
    camera = frame // FRAMES_PER_CAMERA
    numbers = {"": frame, "camera-": camera, "location-": camera // CAMERAS_PER_SCENE}
    return ["all", *(by + ("test" if number % 4 == 3 else "train") for by, number in numbers.items())]


def _views(rng: Generator) -> Iterator[tuple[str, PinholeCamera, View]]:
    for scene in range(10**6):
        hall = Hall(rng)
        for camera in range(CAMERAS_PER_SCENE):
            pinhole = random_pinhole(rng)
            renderer = Renderer(hall, pinhole)
            for _ in range(FRAMES_PER_CAMERA):
                walkers = Walkers(int(np.exp(rng.uniform(np.log(15), np.log(600)))), rng)
                walkers.gather(pinhole.looks_at, rng.uniform(0, 0.8), rng.uniform(1.5, 4), at_once=True)
                yield f"scene_{scene:02}_{camera}", pinhole, renderer.paint(walkers.advance(1.5))


def random_pinhole(rng: Generator, heights_m: Range = (3, 10), tilts_degrees: Range = (18, 60)) -> PinholeCamera:
    height = rng.uniform(*heights_m)
    x, y = rng.uniform(4, WIDTH_M - 4), rng.uniform(1, 8)
    reach = height / np.tan(np.radians(rng.uniform(*tilts_degrees)))
    bearing = rng.normal((WIDTH_M / 2 - x) / 20, 0.2)
    return PinholeCamera(
        (x, y, height), (x + reach * np.sin(bearing), y + reach * np.cos(bearing)), rng.uniform(50, 80)
    )


def expose(rgb: Rgb, hour: int, weather: int, rng: Generator) -> Rgb:
    """Daylight through the roof, lamps at night, haze, and a sensor's noise."""
    daylight = max(0.0, np.sin(np.pi * (hour - 6) / 14))
    light = (1 - daylight) * np.array([0.8, 0.73, 0.62]) + daylight * 1.05
    haze = HAZE_BY_WEATHER[weather]
    lit = cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.3, 0.8)) * (light * (1 - haze)).astype(np.float32) + 170 * haze
    noise = rng.standard_normal((*rgb.shape[:2], 1), np.float32) * (3 - 2 * daylight)
    return np.asarray(np.clip(lit + noise, 0, 255), np.uint8)
