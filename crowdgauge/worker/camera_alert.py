"""Telling people that a camera cannot see, and that it sees again."""

from collections.abc import Mapping

from counting.decisions.alerts import Level
from counting.geometry.zones import WHOLE_PICTURE
from crowdgauge.alerts.store import AlertStore, Cause
from crowdgauge.alerts.subjects import CameraSubject

REPORT_BLIND_AFTER_S = 10


class CameraAlert:
    def __init__(self, camera: str, store: AlertStore, now: float) -> None:
        self._subject, self._store, self._blind_since = CameraSubject(camera), store, now

    def blind(self, why: str, now: float) -> None:
        if now - self._blind_since >= REPORT_BLIND_AFTER_S:
            self._store.record(self._subject, "unknown", Cause(reason=why))

    def sees(self, levels: Mapping[str, Level], now: float) -> None:
        """Its return must not be taken for the end of its zones' alerts."""
        self._blind_since = now
        if self._store.state(self._subject).level != "ok":
            standing = [
                f"{level.name.upper()} still stands" + ("" if zone == WHOLE_PICTURE else f" in {zone}")
                for zone, level in sorted(levels.items(), key=lambda item: -item[1])
                if level > Level.ok
            ]
            self._store.record(self._subject, "ok", Cause(reason="; ".join(standing) or None))

    def excused(self, now: float) -> None:
        """While it is out of service."""
        self._blind_since = now
