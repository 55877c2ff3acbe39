"""All the checks of one camera's picture, and the view that they remember across restarts."""

import io
import zipfile
from collections.abc import Callable, Collection

import numpy as np

from ingest.aim import Aim, View
from ingest.errors import Fault
from ingest.health import Stillness, picture_fault, thumbnail
from ingest.slots import Frame

FORMAT = 1
FIRST_SAVE_S, SAVE_EVERY_S = 20, 600


class Inspection:
    def __init__(self, view: bytes = b"", remember: Callable[[bytes], None] = lambda _: None) -> None:
        """`view` is what `remember` was last given."""
        self._keep = remember
        self._stillness, self._aim = Stillness(), _recall(view)
        self._save_at: float | None = None

    def fault(self, frame: Frame, people: float, ignored: Collection[str]) -> Fault | None:
        grey, now = thumbnail(frame.rgb), frame.received
        if (fault := picture_fault(grey)) and fault not in ignored:
            return fault
        if Fault.FROZEN not in ignored and self._stillness.frozen(grey, people, frame.keyframes, now):
            return Fault.FROZEN
        if Fault.MOVED in ignored:
            return None
        had_moved = self._aim.moved
        self._aim.see(frame.rgb, grey, people, now)
        self._save_at = self._save_at or now + FIRST_SAVE_S
        if self._aim.moved != had_moved or now >= self._save_at:
            self._save_at = now + SAVE_EVERY_S
            self._remember()
        return Fault.MOVED if self._aim.moved else None

    def confirm_view(self) -> None:
        self._aim, self._save_at = Aim(), None
        self._keep(b"")

    def _remember(self) -> None:
        file, view = io.BytesIO(), self._aim.view
        assert view
        np.savez(file, v=FORMAT, moved=self._aim.moved, **view._asdict())
        self._keep(file.getvalue())


def _recall(view: bytes) -> Aim:
    try:
        with np.load(io.BytesIO(view)) as stored:
            return Aim(View(*(stored[name] for name in View._fields)), bool(stored["moved"]))
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile):
        return Aim()
