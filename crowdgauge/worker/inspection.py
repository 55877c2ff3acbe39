"""All the checks of one camera's picture, and the view that they remember across restarts."""

import math
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from counting.runtimes.protocol import Density
from crowdgauge.config import fingerprints
from crowdgauge.config.camera import CameraConfig
from crowdgauge.worker.view_format import RememberedView, pack_view, unpack_view
from ingest.errors import Fault
from ingest.freeze import FROZEN_AFTER_S, FreezeDetector
from ingest.health import EXPLANATIONS, camera_fault
from ingest.orientation import OrientationCheck, advice
from ingest.slots import Frame
from ingest.visibility import Visibility

FIRST_SAVE_S, SAVE_EVERY_S, SAVE_AFTER_CHANGE_S = 4, 600, 10
SUSPECT_STILL_S = 10


@dataclass(frozen=True, slots=True, eq=False)
class Verdict:
    fault: Fault | None = None  # of the whole picture
    visibility: Visibility | None = None  # of its parts
    still: bool = False  # it may turn out to be frozen


class Inspection:
    def __init__(self, view: bytes = b"", remember: Callable[[bytes], None] = lambda _: None) -> None:
        """`view` is what `remember` was last given."""
        self._remember, self._view = remember, unpack_view(view)
        self._freeze = FreezeDetector()
        self._first_seen: float | None = None
        self._saved_at, self._saved_verdicts = -math.inf, self._verdicts()
        self._saved_state = (False, False)

    def configure(self, camera: CameraConfig, alerting: bool) -> None:
        """Another address may show another place. Where nothing rests on the old view, nobody need be asked."""
        source = fingerprints.of_stream(camera)
        replaced = self._view.source not in ("", source) and not (camera.drawn_on or alerting)
        self._view.source = source
        if replaced or camera.rotate != self._view.rotate:
            self._start_afresh(camera.rotate)

    def wants_turned_counts(self, frame: Frame, ignored: Collection[str]) -> bool:
        return Fault.ROTATED not in ignored and self._view.orientation.wants_trial(frame.grey, frame.received)

    def weigh_turned_counts(self, upright: float, turned: Sequence[Density]) -> None:
        self._view.orientation.weigh(upright, turned)

    def inspect(self, frame: Frame, density: Density, camera: CameraConfig, alerting: bool, blind: bool) -> Verdict:
        """`alerting` and `blind` say whether any zone is so now."""
        view, grey, now, people = self._view, frame.grey, frame.received, float(density.sum())
        ignored, calm = camera.ignore, not (alerting or blind)
        if (fault := camera_fault(grey, people)) and fault not in ignored:
            return Verdict(fault)
        still_s = 0 if Fault.FROZEN in ignored else self._freeze.still_for_s(grey, density, frame.keyframes, now)
        visibility = None
        if Fault.MOVED not in ignored:
            if camera.drawn_on:  # then even a small move matters
                view.shift_detector.see(frame.rgb, grey, people, now)
            if not alerting and view.other_state and view.other_state.fits_better(view.visibility, grey, density):
                view.visibility, view.other_state = view.other_state, view.visibility
            moved = camera.drawn_on and view.shift_detector.moved
            if not moved:  # or the wrong view might be the first to be learned
                visibility = view.visibility.see(grey, density, now, calm)
        self._save_when_due(now, (alerting, blind))
        faults = {
            Fault.MOVED: camera.drawn_on and view.shift_detector.moved,
            Fault.ROTATED: view.orientation.needed_turn,
            Fault.FROZEN: still_s >= FROZEN_AFTER_S,
            Fault.LATE: frame.late,
        }
        fault = next((fault for fault, found in faults.items() if found and fault not in ignored), None)
        return Verdict(fault, visibility, still_s >= SUSPECT_STILL_S)

    def explain(self, fault: Fault) -> str:
        if fault is Fault.ROTATED:
            return advice(self._view.rotate, self._view.orientation.needed_turn)
        return EXPLANATIONS[fault]

    def confirm_view(self, faults: Collection[Fault]) -> None:
        """An operator has seen these faults, and says that the picture is as it should be."""
        before = self._view
        self._start_afresh(before.rotate)
        self._view.orientation = OrientationCheck(confirmed=before.orientation.confirmed or Fault.ROTATED in faults)
        if faults and set(faults) <= {Fault.OBSTRUCTED, Fault.COVERED}:  # a shutter opens again
            self._view.other_state = before.visibility

    def _start_afresh(self, rotate: int) -> None:
        self._view = RememberedView(rotate, self._view.source, revision=self._view.revision)
        self._first_seen, self._saved_at = None, -math.inf
        self._save()

    def _save(self) -> None:
        self._view.revision += 1
        self._remember(pack_view(self._view))

    def _verdicts(self) -> object:
        return self._view.shift_detector.moved, self._view.orientation.needed_turn

    def _save_when_due(self, now: float, state: tuple[bool, bool]) -> None:
        """Also when an alert or a doubt begins: after a restart, it must be known where the crowd stood."""
        self._first_seen = now if self._first_seen is None else self._first_seen
        age_s = now - self._first_seen
        pause_s = min(SAVE_EVERY_S if state == self._saved_state else SAVE_AFTER_CHANGE_S, age_s / 2)
        if self._verdicts() != self._saved_verdicts or (age_s >= FIRST_SAVE_S and now - self._saved_at >= pause_s):
            self._saved_at, self._saved_verdicts, self._saved_state = now, self._verdicts(), state
            self._save()
