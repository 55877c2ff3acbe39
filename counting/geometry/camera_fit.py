"""Fitting a pinhole camera, with square pixels and a centred axis, to points marked on the floor."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from counting.geometry.polygons import Floats

CLICK_ERROR = 0.003  # of the picture's width
HEIGHT_ERROR = 0.1
FOCAL_LENGTHS = np.geomspace(0.25, 6, 32)  # in picture widths; the best of these starts the fit
MAX_STEPS, SETTLED = 60, 1e-4
_IDENTITY, _NO_DISTORTION = np.eye(3), np.zeros(4)


@dataclass(frozen=True, eq=False)
class Pinhole:
    parameters: Floats  # its rotation vector, its translation, and the logarithm of its focal length

    @cached_property
    def _rotation(self) -> Floats:
        return np.asarray(cv2.Rodrigues(self.parameters[:3])[0], float)

    @property
    def position(self) -> Floats:
        x, y, z = -self._rotation.T @ self.parameters[3:6]
        return np.array([x, y, abs(z)])  # floor axes of either hand will do

    @property
    def floor_to_sensor(self) -> Floats:
        """A homography whose third output is 1 at the floor's origin."""
        focal = math.exp(self.parameters[6])
        homography = np.column_stack([self._rotation[:, :2], self.parameters[3:6]]) * [[focal], [focal], [1]]
        return np.asarray(homography / homography[2, 2])


class CameraFit:
    """The stated height is a soft constraint. Looking straight down, nothing else separates height from zoom."""

    def __init__(self, on_sensor: Floats, floor: Floats, floor_to_sensor: Floats, height_m: float) -> None:
        """`floor_to_sensor` is a free homography through the points, from which the fit starts."""
        self._on_sensor, self._height_m = on_sensor, height_m
        self._world = np.column_stack([floor, np.zeros(len(floor))])
        self._whitening: Floats = np.eye(on_sensor.size) / CLICK_ERROR
        self._height_error = HEIGHT_ERROR
        self._descend(self._start(floor_to_sensor))

    @property
    def misses(self) -> Floats:
        """For each point, in widths of the picture."""
        return np.asarray(np.linalg.norm(np.linalg.solve(self._whitening, self._found[:-1]).reshape(-1, 2), axis=1))

    @property
    def surprises(self) -> Floats:
        """Each point's miss over the error that is expected of it."""
        return np.asarray(np.linalg.norm(self._found[:-1].reshape(-1, 2), axis=1))

    def allow_for_floor_error(self, error_m: float, height_error: float) -> None:
        """Fits again, for points whose floor positions are a little wrong too. That moves a near point the most."""
        homography, self._height_error = self.camera.floor_to_sensor, height_error
        for index, (x, y, _) in enumerate(self._world):
            *seen, depth = homography @ (x, y, 1)
            per_metre = (homography[:2, :2] - np.outer(seen, homography[2, :2]) / depth) / depth
            covariance = error_m**2 * per_metre @ per_metre.T + CLICK_ERROR**2 * np.eye(2)
            own = slice(2 * index, 2 * index + 2)
            self._whitening[own, own] = np.linalg.inv(np.linalg.cholesky(covariance))
        self._descend(self.camera.parameters)

    def _descend(self, camera: Floats) -> None:
        """Levenberg-Marquardt. Importing SciPy's takes longer than fitting 500 cameras with this."""
        (errors, slopes), damping = self._errors(camera), 1e-4
        for _ in range(MAX_STEPS):
            _, step = cv2.solve(slopes.T @ slopes * (1 + damping * np.eye(7)), slopes.T @ errors[:, None])
            new_errors, new_slopes = self._errors(moved := camera - step.ravel())
            gain = errors @ errors - new_errors @ new_errors
            if gain > 0:
                camera, errors, slopes = moved, new_errors, new_slopes
            if abs(gain) <= SETTLED * (errors @ errors + 0.01):
                break
            damping *= 0.1 if gain > 0 else 10
        self.camera, self._found = Pinhole(camera), errors

    def _start(self, floor_to_sensor: Floats) -> Floats:
        """For each focal length, the pose that is nearest to the homography. The one that fits best."""
        lenses = np.stack([FOCAL_LENGTHS, FOCAL_LENGTHS, np.ones_like(FOCAL_LENGTHS)], axis=1)[..., None]
        poses = floor_to_sensor / lenses
        left, scales, right = np.linalg.svd(poses[..., :2], full_matrices=False)
        axes, shifts = left @ right, poses[..., 2] / scales.mean(axis=1, keepdims=True)
        ups = np.cross(axes[..., 0], axes[..., 1])
        seen = lenses * (axes @ self._world[:, :2].T + shifts[..., None])
        misses = (seen[:, :2] / seen[:, 2:] - self._on_sensor.T) / CLICK_ERROR
        heights = np.log(np.abs((ups * shifts).sum(axis=1)) / self._height_m + 1e-9) / HEIGHT_ERROR
        best = np.argmin(np.square(misses).sum(axis=(1, 2)) + np.square(heights))
        turn, _ = cv2.Rodrigues(np.column_stack([axes[best], ups[best]]))
        return np.array([*turn.ravel(), *shifts[best], math.log(FOCAL_LENGTHS[best])])

    def _errors(self, camera: Floats) -> tuple[Floats, Floats]:
        """Each coordinate's error and the height's, over what is expected of them, and their derivatives."""
        turn, shift, focal = camera[:3], camera[3:6], math.exp(min(camera[6], 10))
        seen, derivatives = cv2.projectPoints(self._world, turn, shift, _IDENTITY * (focal, focal, 1), _NO_DISTORTION)
        derivatives[:, 6] = seen.ravel()
        rotation, rotation_slopes = cv2.Rodrigues(turn)
        up = float(rotation[:, 2] @ shift) or 1e-9
        errors, slopes = np.empty(seen.size + 1), np.zeros((seen.size + 1, 7))
        errors[:-1] = self._whitening @ (seen.ravel() - self._on_sensor.ravel())
        slopes[:-1] = self._whitening @ derivatives[:, :7]
        errors[-1] = math.log(abs(up) / self._height_m) / self._height_error
        slopes[-1, :3], slopes[-1, 3:6] = rotation_slopes[:, 2::3] @ shift, rotation[:, 2]
        slopes[-1] /= up * self._height_error
        return errors, slopes
