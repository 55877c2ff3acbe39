"""The site's one coordinator. While it is away, cameras still alert."""

import time
from collections.abc import Iterator

from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import CameraSubject, Subject, ZoneSubject
from crowdgauge.clock import SYSTEM_CLOCK
from crowdgauge.config.live import LiveConfig
from crowdgauge.coordinator.drills import Drills
from crowdgauge.coordinator.metrics import site_samples
from crowdgauge.coordinator.reminders import Reminders
from crowdgauge.coordinator.removals import Removals
from crowdgauge.coordinator.retained_states import publish_states
from crowdgauge.coordinator.roster import Roster
from crowdgauge.metrics import Sample
from crowdgauge.notifications.notifier import Notifier
from crowdgauge.store.link import RedisLink
from crowdgauge.store.readings import published_statuses
from crowdgauge.tasks import Task


class Coordinator:
    def __init__(
        self, config: LiveConfig, link: RedisLink, alerts: AlertStore, notifier: Notifier, roster: Roster, alone: bool
    ) -> None:
        self._config, self._link, self._alerts = config, link, alerts
        self._senders, self._roster, self._alone = notifier.senders, roster, alone

    def tasks(self) -> list[Task]:
        """A new duty of the site is one more task here."""
        removals, reminders = Removals(self._alerts, self._is_watched), Reminders(self._alerts, SYSTEM_CLOCK)
        tasks = [
            Task("withdrawing removed alerts", lambda: removals.sweep(time.monotonic()), 1),
            Task("reminding", lambda: reminders.send_due(self._config.site), 0.5),
            Task("running drills", Drills(self._link, self._alerts, self._senders).run, 0.5),
        ]
        if self._config.site.mqtt:
            tasks.append(Task("publishing states", self._publish_states, 1))
        return tasks

    def samples(self) -> Iterator[Sample]:
        return site_samples(self._config.site, self._alerts, self._alone)

    def _publish_states(self) -> None:
        publish_states(self._config.site, self._senders, self._alerts, self._roster)

    def _is_watched(self, subject: Subject) -> bool:
        """With Redis down, another worker may be watching it for all that we know."""
        if self._alone or not isinstance(subject, ZoneSubject | CameraSubject):
            return False
        statuses = self._link.attempt(lambda redis: published_statuses(redis, [subject.camera]))
        return statuses is None or any(
            isinstance(subject, CameraSubject) or subject.zone in each.zones for each in statuses
        )
