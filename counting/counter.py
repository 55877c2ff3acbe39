"""Pictures in, people out."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from counting.bundle import Bundle, open_bundle
from counting.cores import usable_cores
from counting.errors import InputError
from counting.pictures import read_picture
from counting.runtimes.protocol import Density, Precision, Runtime, RuntimeName
from counting.runtimes.selection import open_runtime
from counting.sizing import PIXEL_RANGE, STANDARD_PIXELS, Rgb, fit

Picture = str | os.PathLike[str] | Rgb


@dataclass(frozen=True, slots=True, eq=False)
class Count:
    people: float
    density: Density  # people per cell, as (rows, columns) over exactly the picture; it sums to `people`


class Counter:
    """Counts people in pictures of any size. Threads may share one.

    `parallel` gives each core a picture of its own, which is quickest for many; otherwise all cores work on one.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = "fast",
        runtime: RuntimeName = "auto",
        *,
        precision: Precision = "auto",
        input_pixels: int = STANDARD_PIXELS,
        threads: int | None = None,
        parallel: bool = False,
    ) -> None:
        if not PIXEL_RANGE[0] <= input_pixels <= PIXEL_RANGE[1]:
            raise InputError(f"input pixels must lie between {PIXEL_RANGE[0]} and {PIXEL_RANGE[1]}")
        self.input_pixels = input_pixels
        self._threads = threads or usable_cores()
        self.bundle, self.runtime = self._open(model, runtime, precision, self._threads if parallel else 1)

    def _open(
        self, model: str | os.PathLike[str], runtime: RuntimeName, precision: Precision, lanes: int
    ) -> tuple[Bundle, Runtime]:
        bundle = open_bundle(model if isinstance(model, str) else Path(model))
        return bundle, open_runtime(bundle, runtime, precision, self._threads, lanes)

    def count(self, picture: Picture) -> Count:
        """Count a picture file, or a uint8 RGB array of (height, width, 3)."""
        rgb = read_picture(Path(picture)) if isinstance(picture, str | os.PathLike) else _checked(picture)
        return self.count_fitted(np.ascontiguousarray(fit(rgb, self.input_pixels)))

    def count_fitted(self, rgb: Rgb) -> Count:
        """Count a picture that already has its input size."""
        density = self.density(rgb)
        return Count(float(density.sum(dtype=np.float64)), density)

    def density(self, fitted: Rgb) -> Density:
        return self.runtime.density([fitted])[0]

    def count_all(self, pictures: Iterable[Picture]) -> Iterator[Count]:
        """Counts in the order of `pictures`, which are read as they are needed."""
        return self.map(self.count, pictures)

    def map[Job, Result](self, work: Callable[[Job], Result], jobs: Iterable[Job]) -> Iterator[Result]:
        """Run `work`, which counts, on enough jobs at once to keep every core busy."""
        with ThreadPoolExecutor(self._threads) as pool:
            running: deque[Future[Result]] = deque()
            for job in jobs:
                running.append(pool.submit(work, job))
                if len(running) > 2 * self._threads:
                    yield running.popleft().result()
            while running:
                yield running.popleft().result()


def _checked(picture: object) -> Rgb:
    rgb = np.asarray(picture)
    if rgb.ndim == 2:
        rgb = np.repeat(rgb[..., None], 3, axis=2)
    if rgb.dtype != np.uint8 or rgb.ndim != 3 or rgb.shape[2] != 3 or not rgb.size:
        raise InputError(f"expected uint8 RGB of shape (height, width, 3), not {rgb.dtype} of shape {rgb.shape}")
    return rgb
