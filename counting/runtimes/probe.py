"""A built-in crowd on which any two ways of running a model must agree."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from counting.pictures import read_picture
from counting.sizing import Rgb, Size, resize

PICTURE = Path(__file__).with_name("probe.jpg")  # from the simulator
PICTURE_SIZE = Size(1024, 576)
PICTURE_PEOPLE = 200  # roughly
COUNT_TOLERANCE = 0.05
MAP_TOLERANCE = 0.25


def probe_frame(size: Size) -> Rgb:
    """The crowd at its own scale, repeated or cut to `size`."""
    tile = resize(read_picture(PICTURE), PICTURE_SIZE)
    rows, columns = (
        (np.arange(wanted) + (side - wanted) // 2) % side for wanted, side in zip(size[::-1], tile.shape, strict=False)
    )
    return np.ascontiguousarray(tile[rows][:, columns])


def agree(density: NDArray[np.float32], reference: NDArray[np.float32]) -> bool:
    """The same number of people, in the same places. Anything that is not a number disagrees."""
    people = float(reference.sum())
    return bool(
        abs(density.sum() - people) <= COUNT_TOLERANCE * people + 0.5
        and np.abs(density - reference).sum() <= MAP_TOLERANCE * people + 0.5
    )
