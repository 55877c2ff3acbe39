"""The site's recent events, for people to read."""

from redis import Redis

from crowdgauge.alerts.events import AlertEvent
from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import Subject
from crowdgauge.store import keys
from crowdgauge.store.link import RedisLink
from crowdgauge.store.readings import decode_entries

EVENTS_SEARCHED = 2000


class EventLog:
    def __init__(self, link: RedisLink, store: AlertStore) -> None:
        self._link, self._store = link, store

    def recent(self, camera: str | None, most: int, area: str | None = None) -> list[AlertEvent]:
        """Newest first. While Redis is down, they are those that this process has recorded."""
        own = self._store.for_redis.pending()
        stored = self._link.attempt(lambda redis: stored_events(redis, EVENTS_SEARCHED if camera or area else most))
        events = {event.id: event for event in (*own, *(self._store.recent_events() if stored is None else stored))}

        def is_here(subject: Subject) -> bool:
            return camera in (None, getattr(subject, "camera", None)) and area in (None, getattr(subject, "area", None))

        # An incident that began before a rename has its first events under the old name.
        incidents = {state.incident_id for subject, state in self._store.states().items() if is_here(subject)} - {None}
        chosen = (event for event in events.values() if is_here(event.subject) or event.incident_id in incidents)
        return sorted(chosen, key=lambda event: -event.time)[:most]


def stored_events(redis: Redis, most_per_stream: int) -> list[AlertEvent]:
    streams = (
        redis.xrevrange(key, count=most_per_stream) for key in (keys.ALERTS, keys.CAMERA_ALERTS, keys.FOLLOW_UPS)
    )
    return [AlertEvent.from_json(event) for entries in streams for event in decode_entries(entries)]
