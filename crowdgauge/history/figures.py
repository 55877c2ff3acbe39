"""What is kept of a place for one span of time: whole numbers that can be merged in any order.

Figures are arrays of (column, span). Every column is either a sum or a maximum, and is 0 where nothing was measured.
"""

import zlib
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

Figures = NDArray[np.int64]
Floats = NDArray[np.float64]

TICKS_PER_S = 10
LEVELS, GRADES = ("ok", "warning", "critical"), "ABCDEF"
FASTEST_M_PER_S = 20  # the lowest speed is kept as the greatest shortfall from this

# Stored blocks depend on the units and the order below. A new column goes at the end of COLUMNS.
MEAN_UNITS = {"people": 0.1, "density": 0.01, "peak_density": 0.01, "speed": 0.01}
MEAN_UNITS |= {"flow": 0.1, "counterflow": 0.01, "pressure": 0.0001, "stalled": 0.01}
MAXIMUM_UNITS = {"people": 0.01, "peak_density": 0.01, "people_at_least": 0.01, "peak_density_at_least": 0.01}
MAXIMUM_UNITS |= {"level": 1, "slowness": 0.01, "flow": 0.1, "counterflow": 0.01, "pressure": 0.0001, "stalled": 0.01}
CONDITIONS = ("over_warning", "over_critical", "line_seen", *GRADES)  # for how long each held is kept
DIRECTIONS, CROSSING_UNIT = ("forward", "backward"), 0.01
COLUMNS = (
    *(f"ticks {name}" for name in (*MEAN_UNITS, *CONDITIONS)),
    *(f"sum {name}" for name in (*MEAN_UNITS, *DIRECTIONS)),
    *(f"max {name}" for name in MAXIMUM_UNITS),
)
INDEX = {name: index for index, name in enumerate(COLUMNS)}
IS_MAXIMUM = np.array([name.startswith("max ") for name in COLUMNS])


def no_figures(spans: int) -> Figures:
    return np.zeros((len(COLUMNS), spans), np.int64)


def figures_of(values: Mapping[str, Floats], ticks: Floats) -> Floats:
    """One span for each reading, which stood for `ticks`. A value is NaN or left out if it was not measured."""
    figures = np.zeros((len(COLUMNS), len(ticks)))
    if "speed" in values:
        values = {**values, "slowness": FASTEST_M_PER_S - values["speed"]}
    for name, value in values.items():
        known = value == value
        if not known.any():
            continue
        value = np.fmax(value, 0)
        if name in MEAN_UNITS:
            figures[INDEX[f"ticks {name}"]] = known * ticks
            figures[INDEX[f"sum {name}"]] = value * ticks / (TICKS_PER_S * MEAN_UNITS[name])
        if name in MAXIMUM_UNITS:
            figures[INDEX[f"max {name}"]] = known * (value / MAXIMUM_UNITS[name] + 1)
        if name in CONDITIONS:
            figures[INDEX[f"ticks {name}"]] = value * ticks
        if name in DIRECTIONS:
            figures[INDEX[f"sum {name}"]] = value / CROSSING_UNIT
        if name == "grade":
            for number, grade in enumerate(GRADES):
                figures[INDEX[f"ticks {grade}"]] = (known & (value == number)) * ticks
    return figures


def grouped(keys: NDArray[np.int64], figures: Figures | Floats) -> tuple[NDArray[np.int64], Figures]:
    """The distinct keys, which must come sorted, and the merged figures of each."""
    starts = np.flatnonzero(np.diff(keys, prepend=keys[0] - 1))
    merged, used = no_figures(len(starts)), figures.any(axis=1)
    for columns, merge in ((used & ~IS_MAXIMUM, np.add), (used & IS_MAXIMUM, np.maximum)):
        reduced = merge.reduceat(figures[columns], starts, axis=1)
        merged[columns] = reduced if reduced.dtype == np.int64 else np.rint(reduced)
    return keys[starts], merged


def merge_into(figures: Figures, spans: NDArray[np.int64], more: Figures) -> None:
    """`spans` is sorted, and says to which span of `figures` each of `more` belongs."""
    if len(spans):
        spans, more = grouped(spans, more)
        before = figures[:, spans]
        figures[:, spans] = np.where(IS_MAXIMUM[:, None], np.maximum(before, more), before + more)


def pack(columns: Figures) -> bytes:
    """Empty columns are left out. The rest are stored byte plane by byte plane, which compresses far better."""
    used = np.asarray(columns.any(axis=1))
    planes = columns[used].clip(0, 2**31 - 1).astype("<i4", order="C").view(np.uint8).reshape(used.sum(), -1, 4)
    squeezer = zlib.compressobj(strategy=zlib.Z_RLE)
    return (
        bytes([len(used), *used.tolist()]) + squeezer.compress(planes.transpose(0, 2, 1).tobytes()) + squeezer.flush()
    )


def unpack(packed: bytes, columns: int = len(COLUMNS)) -> Figures:
    used = np.flatnonzero(np.frombuffer(packed, np.uint8, packed[0], 1))
    planes = np.frombuffer(zlib.decompress(packed[1 + packed[0] :]), np.uint8).reshape(len(used), 4, -1)
    unpacked = np.zeros((columns, planes.shape[2]), np.int64)
    unpacked[used] = np.stack([planes[:, byte] for byte in range(4)], axis=2).view("<i4")[..., 0]
    return unpacked
