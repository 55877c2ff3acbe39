"""What every runtime offers."""

from collections.abc import Sequence
from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from counting.sizing import Rgb, Size

RuntimeName = Literal["auto", "cpu", "tensorrt"]
Precision = Literal["auto", "int8", "float"]
Density = NDArray[np.float32]


class Runtime(Protocol):
    name: str
    precision: str
    lanes: int  # calls to `density` that can run at once
    batch: int  # frames that one call takes

    def prepare(self, size: Size) -> None:
        """Do any slow work that frames of this size need, without holding up `density`."""

    def density(self, frames: Sequence[Rgb]) -> list[Density]:
        """People per cell of each frame. The frames have one size."""
