"""The events that wait for one destination, in order for each subject."""

import heapq
import threading
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace

from crowdgauge.alerts.events import AlertEvent
from crowdgauge.alerts.subjects import Subject

MAX_PENDING = 20_000

Queues = Mapping[Subject, tuple[AlertEvent, ...]]


def by_subject(events: Iterable[AlertEvent]) -> Queues:
    queues: dict[Subject, list[AlertEvent]] = {}
    for event in events:
        queues.setdefault(event.subject, []).append(event)
    return {subject: tuple(queue) for subject, queue in queues.items()}


class Outbox:
    """`name` is what people call the destination, and `fingerprint` knows it again if they reorder or rename it."""

    def __init__(
        self, name: str, fingerprint: str = "", accepts: Callable[[AlertEvent], bool] = lambda _: True
    ) -> None:
        self.name, self.fingerprint, self.accepts = name, fingerprint, accepts
        self.dropped = 0
        self.news = threading.Event()
        self._queues: dict[Subject, tuple[AlertEvent, ...]] = {}
        self._length, self._lock = 0, threading.Lock()

    def __len__(self) -> int:
        return self._length

    def queues(self) -> Queues:
        with self._lock:
            return self._queues.copy()

    def pending(self) -> list[AlertEvent]:
        return list(heapq.merge(*self.queues().values(), key=lambda event: event.time))

    def add(self, event: AlertEvent) -> None:
        """When full, it gives up the oldest event of the busiest subject, and so never a subject's newest."""
        with self._lock:
            self._set(event.subject, (*self._queues.get(event.subject, ()), event))
            if self._length > MAX_PENDING and len(longest := max(self._queues.values(), key=len)) > 1:
                self._set(longest[0].subject, longest[1:])
                self.dropped += 1
        self.news.set()

    def merge(self, events: Iterable[AlertEvent]) -> None:
        """Takes in events that were stored, which may be older than its own."""
        queues = by_subject(events)
        with self._lock:
            for subject, stored in queues.items():
                distinct = {event.id: event for event in (*stored, *self._queues.get(subject, ()))}
                self._set(subject, tuple(sorted(distinct.values(), key=lambda event: event.sequence)))
        self.news.set()

    def remove(self, events: Collection[AlertEvent], given_up: bool = False) -> None:
        ids = {event.id for event in events}
        with self._lock:
            for subject in {event.subject for event in events}:
                self._set(subject, tuple(event for event in self._queues.get(subject, ()) if event.id not in ids))
            self.dropped += len(events) if given_up else 0

    def rename(self, old: Subject, new: Subject) -> None:
        """Or an event under the new name could overtake one under the old."""
        with self._lock:
            moved = [replace(event, subject=new) for event in self._queues.get(old, ())]
            self._set(old, ())
            self._set(new, (*self._queues.get(new, ()), *moved))

    def _set(self, subject: Subject, queue: tuple[AlertEvent, ...]) -> None:
        self._length += len(queue) - len(self._queues.get(subject, ()))
        if queue:
            self._queues[subject] = queue
        else:
            self._queues.pop(subject, None)
