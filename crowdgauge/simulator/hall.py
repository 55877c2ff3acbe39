"""The building: a tiled floor, shop fronts and furniture."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from counting.sizing import Rgb
from crowdgauge.simulator.pinhole import Floats, PinholeCamera

WIDTH_M, LENGTH_M, HEIGHT_M = 20.0, 30.0, 11.0
TEXELS_PER_M = 48
SIGNS = ("TICKETS", "EXIT", "CAFE", "PLATFORM 4", "NEWS", "TRAINS", "BAKERY", "INFO", "WAY OUT", "METRO")


@dataclass(frozen=True, slots=True, eq=False)
class Box:
    centre: tuple[float, float]
    size: tuple[float, float, float]
    colour: Floats


class Hall:
    def __init__(self, rng: Generator) -> None:
        self._floor = _floor(rng)
        self._wall = _wall(rng)
        self.boxes = _furniture(rng)

    def backdrop(self, pinhole: PinholeCamera) -> Rgb:
        """The floor and walls, found by casting each pixel's ray."""
        rays = pinhole.rays()
        origin = np.array(pinhole.position, np.float32)[:, None, None]
        far_corner = np.array([WIDTH_M, LENGTH_M, HEIGHT_M], np.float32)[:, None, None]
        with np.errstate(divide="ignore"):
            reach = np.abs((far_corner * (rays > 0) - origin) / rays)
        distance = reach.min(axis=0)
        x, y, z = (origin + rays * distance) * TEXELS_PER_M
        on_side = reach[0] == distance
        floor = cv2.remap(self._floor, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        along, down = (
            np.where(on_side, np.where(rays[0] < 0, y, LENGTH_M * TEXELS_PER_M - y), x),
            HEIGHT_M * TEXELS_PER_M - z,
        )
        wall = cv2.remap(self._wall, along, down, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
        picture = np.where((reach[2] == distance)[..., None], floor, wall)
        shade = np.where(on_side, 0.86, 1.0) * (1.04 - distance / 160)
        return np.asarray(np.clip(picture * shade[..., None], 0, 255), np.uint8)


def _blotches(rng: Generator, height: int, width: int, grain: int, method: int = cv2.INTER_CUBIC) -> Floats:
    noise = rng.standard_normal((height // grain + 1, width // grain + 1), np.float32)
    return np.asarray(cv2.resize(noise, None, fx=grain, fy=grain, interpolation=method)[:height, :width])


def _floor(rng: Generator) -> Rgb:
    height, width = int(LENGTH_M * TEXELS_PER_M), int(WIDTH_M * TEXELS_PER_M)
    tile = int(rng.integers(20, 60))
    light = 1 + rng.uniform(0.01, 0.06) * _blotches(rng, height, width, tile, cv2.INTER_NEAREST)
    light += 0.04 * _blotches(rng, height, width, 180) + 0.015 * _blotches(rng, height, width, 3)
    grout = rng.uniform(0.7, 0.95)
    light[::tile] *= grout
    light[:, ::tile] *= grout
    band = tile * int(rng.integers(5, 10))
    light[np.arange(height) % band < tile // 2] *= rng.uniform(0.55, 1)
    stone = rng.uniform(95, 205) * (1 + rng.normal(0.02, 0.04) * np.array([1, 0, -1.4]))
    floor = np.clip(light[..., None] * stone, 0, 255).astype(np.uint8)
    guide = int(rng.uniform(0.2, 0.8) * width)
    floor[:, guide : guide + 14] = floor[:, guide : guide + 14] // 3 + np.array([150, 120, 20], np.uint8)
    return np.asarray(floor)


def _wall(rng: Generator) -> Rgb:
    height, width = int(HEIGHT_M * TEXELS_PER_M), int(LENGTH_M * TEXELS_PER_M)
    light = 1 + 0.03 * _blotches(rng, height, width, 60, cv2.INTER_NEAREST)
    wall = np.clip(light[..., None] * (rng.uniform(130, 215) + rng.normal(0, 6, 3)), 0, 255).astype(np.uint8)
    left, lintel = 20, height - 130
    while left < width - 240:
        right = left + int(rng.integers(150, 240))
        wall[lintel:, left:right] = rng.uniform(25, 90) + rng.uniform(0, 30, 3)
        for _ in range(40):  # goods in the window
            x, y = int(rng.integers(left, right - 14)), lintel + 26 * int(rng.integers(4)) + 10
            wall[y : y + int(rng.integers(6, 18)), x : x + int(rng.integers(4, 14))] = rng.uniform(50, 220, 3)
        wall[lintel:, left:right:50] = 170
        wall[lintel - 34 : lintel, left:right] = rng.uniform(10, 150, 3)
        cv2.putText(wall, str(rng.choice(SIGNS)), (left + 10, lintel - 9), 0, 0.7, (245, 245, 245), 2, cv2.LINE_AA)
        wall[lintel - 200 : lintel - 80, left + 20 : right - 20] = (190, 210, 230)
        left = right + int(rng.integers(20, 70))
    return np.asarray(wall)


def _furniture(rng: Generator) -> list[Box]:
    stone, steel = rng.uniform(130, 220) + rng.normal(0, 5, 3), np.full(3, rng.uniform(120, 180))
    pillars = [Box((x, y), (0.7, 0.7, 4.5), stone) for x in (2.5, WIDTH_M - 2.5) for y in (8, 15, 22)]
    gates = [Box((float(x), LENGTH_M - 4), (0.28, 1.5, 1.05), steel) for x in np.arange(5, 15.1, 1.1)]
    loose = [
        Box((float(rng.choice([1.0, WIDTH_M - 1])), rng.uniform(3, 26)), size, rng.uniform(30, 140, 3))
        for size in [(0.5, 2.0, 0.45), (0.45, 0.45, 0.9), (0.7, 1.0, 1.9)] * 3
    ]
    return pillars + gates + loose
