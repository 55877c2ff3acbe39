"""What the console draws over a picture, in picture coordinates."""

from typing import Any

import numpy as np

from counting.geometry.calibration import HEAD_HEIGHT_M, Calibration
from counting.geometry.occlusion import too_flat_beyond_m
from counting.geometry.polygons import Floats
from crowdgauge.config.camera import CalibrationConfig, CameraConfig

GRID_MARGIN_M = 4
MAX_GRID_M = 60


def outlines(camera: CameraConfig) -> dict[str, Any]:
    """A floor zone has two outlines: where its people stand, and where their heads are counted."""
    zones = {}
    for name, zone in camera.zones.items():
        if zone.floor and camera.calibration:
            solved = camera.calibration.solve()
            zones[name] = {
                "outline": solved.outline(zone.floor, 0).tolist(),
                "heads": solved.outline(zone.floor).tolist(),
            }
        else:
            zones[name] = {"outline": zone.polygon}
    return {"zones": zones, "masks": camera.masks, "doubts": camera.doubts()}


def calibration_preview(config: CalibrationConfig) -> dict[str, Any]:
    """A 1 m grid and person-sized markers, by which the eye can judge a calibration."""
    solved = config.solve()
    marked = np.array([point.floor for point in config.points])
    low = np.floor(marked.min(axis=0)) - GRID_MARGIN_M
    high = np.minimum(np.ceil(marked.max(axis=0)) + GRID_MARGIN_M, low + MAX_GRID_M)
    xs, ys = (np.arange(start, end + 1) for start, end in zip(low, high, strict=True))
    lines = [[(x, ys[0]), (x, ys[-1])] for x in xs] + [[(xs[0], y), (xs[-1], y)] for y in ys]
    return {
        "grid": [solved.outline(line, 0).tolist() for line in lines],
        "people": [marker for spot in (*marked, marked.mean(axis=0)) if (marker := _marker(solved, spot))],
        "floor_to_picture": solved.floor_to_picture.tolist(),
        "picture_to_floor": np.linalg.inv(solved.floor_to_picture).tolist(),
        "too_flat_beyond": too_flat_beyond_m(solved),
        "implied_height": solved.implied_height_m,
    }


def _marker(solved: Calibration, spot: Floats) -> list[list[float]] | None:
    feet, head = (solved.outline([spot], height) for height in (0, HEAD_HEIGHT_M))
    return [*feet.tolist(), *head.tolist()] if len(feet) and len(head) else None
