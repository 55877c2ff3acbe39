"""What the checks have learned of a camera's view, as bytes."""

import io
import zipfile
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any

import numpy as np

from ingest.camera_shift import CameraShiftDetector, View
from ingest.occupancy import Occupancy
from ingest.orientation import OrientationCheck
from ingest.reference import ReferenceView
from ingest.visibility import VisibilityCheck

FORMAT = 3  # version 2 has no `revision`, and version 1 has only `moved` and the fields of View
OTHER = "other_"
UNREADABLE = (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile)


@dataclass(slots=True, eq=False)
class RememberedView:
    rotate: int = 0
    source: str = ""  # tells one address from another
    shift_detector: CameraShiftDetector = field(default_factory=CameraShiftDetector)
    visibility: VisibilityCheck = field(default_factory=VisibilityCheck)
    other_state: VisibilityCheck | None = None  # of the same place, such as with its shutters down
    orientation: OrientationCheck = field(default_factory=OrientationCheck)
    revision: int = 0  # how often it has been saved


def pack_view(view: RememberedView) -> bytes:
    arrays: dict[str, Any] = {
        "v": FORMAT,
        "revision": view.revision,
        "rotate": view.rotate,
        "source": view.source,
        "moved": view.shift_detector.moved,
    }
    arrays |= {"needed_turn": view.orientation.needed_turn, "upright": view.orientation.confirmed}
    arrays |= _arrays(view.visibility, "") | (_arrays(view.other_state, OTHER) if view.other_state else {})
    np.savez(file := io.BytesIO(), **arrays, **(view.shift_detector.view._asdict() if view.shift_detector.view else {}))
    return file.getvalue()


def unpack_view(content: bytes) -> RememberedView:
    """One that is empty or damaged is learned again."""
    try:
        with np.load(io.BytesIO(content)) as stored:
            shift_detector = CameraShiftDetector(
                View(*(stored[name] for name in View._fields)) if "outline" in stored else None, bool(stored["moved"])
            )
            if stored["v"] == 1:
                return RememberedView(shift_detector=shift_detector)
            other_state = _check(stored, OTHER) if f"{OTHER}edges" in stored else None
            orientation = OrientationCheck(int(stored["needed_turn"]), bool(stored["upright"]))
            return RememberedView(
                int(stored["rotate"]),
                str(stored["source"]),
                shift_detector,
                _check(stored, ""),
                other_state,
                orientation,
                int(stored.get("revision", 0)),
            )
    except UNREADABLE:
        return RememberedView()


def recency(content: bytes) -> tuple[int, bool]:
    """The later of two copies of a view has the greater. Where that cannot be told, `moved` is kept."""
    try:
        with np.load(io.BytesIO(content)) as stored:
            return int(stored.get("revision", 0)), bool(stored["moved"])
    except UNREADABLE:
        return -1, False


def _arrays(check: VisibilityCheck, prefix: str) -> dict[str, Any]:
    arrays = asdict(check.occupancy) | {
        "edges": check.reference.edges.astype(np.float16),
        "seen_s": check.reference.seen_s,
    }
    return {prefix + name: array for name, array in arrays.items()}


def _check(stored: Mapping[str, Any], prefix: str) -> VisibilityCheck:
    reference = ReferenceView(stored[f"{prefix}edges"].astype(np.float32), stored[f"{prefix}seen_s"])
    return VisibilityCheck(reference, Occupancy(*(stored[prefix + each.name] for each in fields(Occupancy))))
