"""Withdrawing the alerts of cameras, zones and areas that have left the config, once it is sure that they have."""

from collections.abc import Callable
from pathlib import Path

from crowdgauge.alerts.state import AlertState
from crowdgauge.alerts.store import AlertStore, Cause
from crowdgauge.alerts.subjects import AreaSubject, CameraSubject, Subject, ZoneSubject
from crowdgauge.config.live import REMOVAL_GRACE_S


class Removals:
    def __init__(self, alerts: AlertStore, still_watched: Callable[[Subject], bool]) -> None:
        """`still_watched` says whether a worker reports on it, as one may whose copy of the config is newer."""
        self._alerts, self._still_watched = alerts, still_watched
        self._missing_since: dict[Subject, float] = {}
        self._ours: set[Subject] = set()

    def sweep(self, now: float) -> None:
        alerts, standing = self._alerts, self._alerts.standing()
        self._ours = {subject for subject in standing if subject in self._ours or alerts.is_configured(subject)}
        self._missing_since = {
            subject: self._missing_since.get(subject, now)
            for subject, state in standing.items()
            if not alerts.is_configured(subject) and self._is_ours(subject, state) and not self._still_watched(subject)
        }
        for subject, since in self._missing_since.items():
            if now - since >= REMOVAL_GRACE_S:
                self._end(subject, standing[subject])

    def _is_ours(self, subject: Subject, state: AlertState) -> bool:
        """Another config that is run for a while on a stopped site's data must not end that site's alerts."""
        return subject in self._ours or state.source == self._alerts.source or not Path(state.source or "").is_file()

    def _end(self, subject: Subject, state: AlertState) -> None:
        alerts = self._alerts
        others = (other for each, other in alerts.states().items() if alerts.is_configured(each))
        if any(other.incident_id == state.incident_id for other in others):
            alerts.retire(subject)
            return
        camera_stays = isinstance(subject, ZoneSubject) and alerts.is_configured(CameraSubject(subject.camera))
        what = "area" if isinstance(subject, AreaSubject) else "zone" if camera_stays else "camera"
        reason = f"the {what} was removed from the config"
        alerts.record(subject, "ok", Cause(reason=reason, withdrawn=True))
