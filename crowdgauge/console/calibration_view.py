"""What lets an installer judge a calibration: a grid, person-sized posts, and the mistakes that it may hold."""

import contextlib
from collections.abc import Iterator

import numpy as np
from pydantic import BaseModel

from counting.errors import InputError
from counting.geometry.calibration import HEAD_HEIGHT_M, Calibration, calibrate
from counting.geometry.occlusion import too_flat_beyond_m
from counting.geometry.polygons import Floats
from crowdgauge.config.camera import CalibrationConfig
from crowdgauge.console.overlay import Outline

GRID_MARGIN_M = 4
MAX_GRID_M = 60
FOOT_M = 0.3048
HIGHEST_USUAL_M = 9  # the lowest usual ceiling, measured in feet, gives this
USUAL_VIEW_DEGREES = (35, 125)


class CalibrationView(BaseModel):
    height: float
    camera_xy: tuple[float, float]
    view_degrees: float  # from the picture's left edge to its right
    floor_to_picture: list[list[float]]
    picture_to_floor: list[list[float]]
    grid: list[Outline]  # lines 1 m apart
    people: list[Outline]  # the feet and the head of each
    too_flat_beyond: float
    doubts: list[str]


def calibration_view(config: CalibrationConfig) -> CalibrationView:
    solved, marked = config.solve(), _floor(config)
    low = np.floor(marked.min(axis=0)) - GRID_MARGIN_M
    high = np.minimum(np.ceil(marked.max(axis=0)) + GRID_MARGIN_M, low + MAX_GRID_M)
    xs, ys = (np.arange(start, end + 1) for start, end in zip(low, high, strict=True))
    lines = [[(x, ys[0]), (x, ys[-1])] for x in xs] + [[(xs[0], y), (xs[-1], y)] for y in ys]
    return CalibrationView(
        height=config.height,
        camera_xy=solved.camera_xy.tolist(),
        view_degrees=_view_degrees(config, solved),
        floor_to_picture=solved.floor_to_picture.tolist(),
        picture_to_floor=np.linalg.inv(solved.floor_to_picture).tolist(),
        grid=[solved.outline(line, 0).tolist() for line in lines],
        people=[post for spot in (*marked, marked.mean(axis=0)) if (post := _post(solved, spot))],
        too_flat_beyond=too_flat_beyond_m(solved),
        doubts=list(_doubts(config, solved)),
    )


def likely_mistakes(config: CalibrationConfig) -> Iterator[str]:
    """Why a calibration may not fit: each usual mistake that, once undone, gives one that does."""
    floor, height = _floor(config), config.height
    if _is_rectangle(floor) and _fits(config, height, floor * floor[2, ::-1] / floor[2]):
        yield "It fits with the two sides swapped: check which is the near side, and which corner you clicked first."
    if _fits(config, height * FOOT_M, floor):
        yield f"It fits if the height is in feet, which makes {height * FOOT_M:.1f} m."
    if _fits(config, height, floor * FOOT_M):
        yield "It fits if the floor's lengths are in feet. Give them in metres."


def _doubts(config: CalibrationConfig, solved: Calibration) -> Iterator[str]:
    if not solved.height_agrees:
        yield f"The points put the camera {solved.implied_height_m:.1f} m up, not {config.height:g} m. Measure again."
        yield from likely_mistakes(config)
    if config.height >= HIGHEST_USUAL_M:
        yield (
            f"Few cameras are {config.height:g} m up. If the lengths are in feet, the height is "
            f"{config.height * FOOT_M:.1f} m, and densities would read a tenth of the truth. Check it with people."
        )
    if not USUAL_VIEW_DEGREES[0] <= (degrees := _view_degrees(config, solved)) <= USUAL_VIEW_DEGREES[1]:
        yield f"These lengths make the camera's view {degrees:.0f}° wide, as few are. If it is not, check the depth."
    if _is_rectangle(_floor(config)):
        first, second, third, fourth = (point.image for point in config.points)
        if first[0] > second[0] or first[1] + second[1] < third[1] + fourth[1]:
            yield "The corners do not run near left, near right, far right, far left. Check the sides against the grid."


def _view_degrees(config: CalibrationConfig, solved: Calibration) -> float:
    """A rectangle that is seen head-on fits any depth, each with another lens. Only the lens gives a wrong one away."""
    row = float(np.mean([point.image[1] for point in config.points]))
    edges = np.array([[0, 1], [row, row], [1, 1]])
    x, y, w = np.linalg.solve(solved.floor_to_picture, edges)  # where they meet the floor
    left, right = np.transpose([x - solved.camera_xy[0] * w, y - solved.camera_xy[1] * w, config.height * w])
    return float(np.degrees(np.arctan2(np.linalg.norm(np.cross(left, right)), left @ right)))


def _fits(config: CalibrationConfig, height_m: float, floor: Floats) -> bool:
    with contextlib.suppress(InputError):
        return calibrate(config.size, height_m, [point.image for point in config.points], floor).height_agrees
    return False


def _floor(config: CalibrationConfig) -> Floats:
    return np.array([point.floor for point in config.points])


def _is_rectangle(floor: Floats) -> bool:
    """As the set-up page makes one."""
    width, depth = floor[2]
    return bool(width and depth) and floor.tolist() == [[0, 0], [width, 0], [width, depth], [0, depth]]


def _post(solved: Calibration, spot: Floats) -> Outline | None:
    feet, head = (solved.outline([spot], height) for height in (0, HEAD_HEIGHT_M))
    return [*feet.tolist(), *head.tolist()] if len(feet) and len(head) else None
