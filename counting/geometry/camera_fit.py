"""Fitting a pinhole camera, with square pixels and a centred axis, to points marked on the floor."""

import math

import cv2
import numpy as np

from counting.geometry.polygons import Floats

CLICK_ERROR = 0.003  # of the picture's width
HEIGHT_ERROR = 0.1
FOCAL_LENGTHS = np.geomspace(0.25, 6, 8)  # in picture widths; the best of these starts the fit
MAX_STEPS, SETTLED = 60, 1e-4


def fit_camera(on_sensor: Floats, floor: Floats, height_m: float) -> tuple[Floats, Floats]:
    """Each point's miss, and the camera's position.

    The stated height is a soft constraint. Looking straight down, nothing else separates height from zoom.
    A camera is its rotation vector, its translation and the logarithm of its focal length.
    """
    world = np.column_stack([floor, np.zeros(len(floor))])
    starts = [_start(world, on_sensor, focal) for focal in FOCAL_LENGTHS]
    tried = [(camera, *_errors(camera, world, on_sensor, height_m)) for camera in starts]
    camera, errors, slopes = min(tried, key=lambda each: each[1] @ each[1])

    damping = 1e-4  # Levenberg-Marquardt. Importing SciPy's takes longer than fitting 500 cameras with this.
    for _ in range(MAX_STEPS):
        curvature = slopes.T @ slopes
        _, step = cv2.solve(curvature * (1 + damping * np.eye(7)), slopes.T @ errors[:, None], flags=cv2.DECOMP_LU)
        new_errors, new_slopes = _errors(moved := camera - step.ravel(), world, on_sensor, height_m)
        gain = errors @ errors - new_errors @ new_errors
        if gain > 0:
            camera, errors, slopes = moved, new_errors, new_slopes
        if abs(gain) <= SETTLED * (errors @ errors + 0.01):
            break
        damping *= 0.1 if gain > 0 else 10

    x, y, z = -cv2.Rodrigues(camera[:3])[0].T @ camera[3:6]
    misses = np.hypot(*errors[:-1].reshape(-1, 2).T) * CLICK_ERROR
    return misses, np.array([x, y, abs(z)])  # floor axes of either hand will do


def _start(world: Floats, on_sensor: Floats, focal: float) -> Floats:
    _, turn, shift = cv2.solvePnP(world, on_sensor / focal, np.eye(3), None, flags=cv2.SOLVEPNP_SQPNP)
    return np.array([*turn.ravel(), *shift.ravel(), math.log(focal)])


def _errors(camera: Floats, world: Floats, on_sensor: Floats, height_m: float) -> tuple[Floats, Floats]:
    """Each coordinate's error and the height's, and their derivatives."""
    turn, shift, focal = camera[:3], camera[3:6], math.exp(min(camera[6], 10))
    seen, derivatives = cv2.projectPoints(world, turn, shift, np.diag([focal, focal, 1]), np.zeros(4))
    rotation, rotation_slopes = cv2.Rodrigues(turn)
    up = float(rotation[:, 2] @ shift) or 1e-9
    errors, slopes = np.empty(on_sensor.size + 1), np.zeros((on_sensor.size + 1, 7))
    errors[:-1] = (seen.ravel() - on_sensor.ravel()) / CLICK_ERROR
    slopes[:-1, :6], slopes[:-1, 6] = derivatives[:, :6] / CLICK_ERROR, seen.ravel() / CLICK_ERROR
    errors[-1] = math.log(abs(up) / height_m) / HEIGHT_ERROR
    slopes[-1, :3], slopes[-1, 3:6] = rotation_slopes[:, 2::3] @ shift, rotation[:, 2]
    slopes[-1] /= up * HEIGHT_ERROR
    return errors, slopes
