"""One labelled picture."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Points = NDArray[np.float32]


@dataclass(frozen=True, slots=True, eq=False)
class Sample:
    picture: Path
    heads_xy: Points  # (people, 2), in the picture's pixels; a head may lie just outside it
