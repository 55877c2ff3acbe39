"""A plan's fused floor as pictures, for the site map."""

import base64
import math

import cv2
import numpy as np
from numpy.typing import NDArray

from counting.geometry.floor_cells import CELL_M
from counting.geometry.fusion import FusedFloor
from counting.motion.floor import floor_arrows
from counting.runtimes.protocol import Density
from crowdgauge.coordinator.plan_monitor import PlanMonitor
from crowdgauge.store.areas import FloorMap

MAX_SIDE = 1024  # pixels; on a larger plan, a pixel is several cells
BLUR_M = 0.55  # this spreads a person over about 4 m2, so the colours are those of the worst patch
STEPS_PER_PERSON = 40  # for each m2
# People per m2, and their red, green, blue and opacity. The site map's legend shows the same.
COLOURS = {
    0: (56, 132, 255, 0),
    0.5: (56, 152, 255, 130),
    1: (45, 200, 190, 175),
    2: (250, 215, 60, 215),
    3: (255, 140, 40, 230),
    4: (235, 45, 55, 240),
    6: (180, 15, 120, 255),
}
_PALETTE = np.column_stack(
    [
        np.interp(np.arange(256) / STEPS_PER_PERSON, list(COLOURS), channel)
        for channel in zip(*COLOURS.values(), strict=True)
    ]
).astype(np.uint8)[:, [2, 1, 0, 3]]


def floor_map(plan: PlanMonitor, floor: FusedFloor) -> FloorMap:
    xy = plan.fusion.cell_xy if len(plan.fusion.cell_xy) else np.full((1, 2), CELL_M / 2)
    corner = np.array([xy[0, 0], xy[:, 1].min()]) - CELL_M / 2
    extent = np.array([xy[-1, 0], xy[:, 1].max()]) + CELL_M / 2 - corner
    pixel_m = CELL_M * math.ceil(extent.max() / CELL_M / MAX_SIDE)
    columns, rows = np.ceil(extent / pixel_m).astype(int).tolist()
    column, row = ((plan.fusion.cell_xy - corner) / pixel_m).astype(int).T

    def per_pixel(by_cell: Density) -> Density:
        return np.bincount(row * columns + column, by_cell, rows * columns).astype(np.float32).reshape(rows, columns)

    per_m2 = cv2.GaussianBlur(per_pixel(floor.newest) / pixel_m**2, (0, 0), BLUR_M / pixel_m)
    heat = _PALETTE[cv2.convertScaleAbs(per_m2, alpha=STEPS_PER_PERSON)]
    blind = per_pixel(np.where(floor.lost | floor.hidden, plan.fusion.covered, 0)) * (CELL_M / pixel_m) ** 2
    return FloorMap(
        (float(corner[0]), float(corner[1]), columns * pixel_m, rows * pixel_m),
        _data_url(heat),
        _data_url(np.asarray(cv2.convertScaleAbs(blind, alpha=255), np.uint8)),
        sorted(plan.fusion.footprints.keys() - plan.sound_cameras),
        [str(each) for each in plan.disagreements],
        [] if floor.motion is None else floor_arrows(floor.motion, plan.fusion.cell_xy),
    )


def _data_url(picture: NDArray[np.uint8]) -> str:
    return "data:image/png;base64," + base64.b64encode(cv2.imencode(".png", picture)[1].tobytes()).decode()
