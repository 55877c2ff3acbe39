"""Showing the network only the part of a picture that its masks leave open, at the same scale."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from counting.geometry.polygons import Polygon, coverage
from counting.runtimes.protocol import Density, Runtime
from counting.sizing import SIDE_STEP, Rgb

MARGIN_STEPS = 1  # a head at a mask's edge is known by the body beneath it

Window = tuple[slice, slice]  # rows and columns of pixels


def density_outside_masks(runtime: Runtime, rgb: Rgb, masks: tuple[Polygon, ...]) -> Density:
    """A map of the whole picture, which is zero wherever the network was not shown it."""
    if not masks:
        return runtime.density([rgb])[0]
    height, width = rgb.shape[:2]
    rows, columns = open_window(masks, height, width)
    [density] = runtime.density([np.ascontiguousarray(rgb[rows, columns])])
    stride = (rows.stop - rows.start) // len(density)
    return np.pad(
        density, np.array([(rows.start, height - rows.stop), (columns.start, width - columns.stop)]) // stride
    )


@lru_cache(maxsize=4096)
def open_window(masks: tuple[Polygon, ...], height: int, width: int) -> Window:
    """It starts on a multiple of the network's stride, so that each cell sees the pixels that it would have seen."""
    shape = height // SIDE_STEP, width // SIDE_STEP
    masked = np.max([coverage(mask, *shape) for mask in masks], axis=0) > 0.999
    if masked.all():
        return slice(0, height), slice(0, width)
    open_rows, open_columns = np.nonzero(~masked)
    return _with_margin(open_rows, shape[0]), _with_margin(open_columns, shape[1])


def _with_margin(open_steps: NDArray[np.intp], steps: int) -> slice:
    first, end = int(open_steps.min()) - MARGIN_STEPS, int(open_steps.max()) + 1 + MARGIN_STEPS
    return slice(SIDE_STEP * max(first, 0), SIDE_STEP * min(end, steps))
