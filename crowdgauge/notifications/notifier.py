"""All of a process's destinations."""

from collections.abc import Iterator
from functools import partial

from crowdgauge.alerts.events import AlertEvent
from crowdgauge.alerts.outbox import Outbox
from crowdgauge.alerts.store import AlertStore
from crowdgauge.config import fingerprints
from crowdgauge.config.destinations import Destination, Mqtt, Notify, Webhook
from crowdgauge.config.live import LiveConfig
from crowdgauge.metrics import Declarations, Sample
from crowdgauge.notifications.channel import Channel
from crowdgauge.notifications.filters import wants
from crowdgauge.notifications.sender import Sender
from crowdgauge.notifications.webhook import WebhookChannel
from crowdgauge.tasks import Task

METRICS: Declarations = {
    "events_pending": (("sink",), "Alert events that wait for delivery."),
    "events_dropped_total": (("sink",), "Alert events that were given up on."),
}


def destination_outboxes(config: LiveConfig) -> list[Outbox]:
    def accepts(name: str, event: AlertEvent) -> bool:
        return wants(config.site.destinations[name], event)

    return [
        Outbox(name, fingerprints.of_destination(destination), partial(accepts, name))
        for name, destination in config.site.destinations.items()
    ]


class Notifier:
    def __init__(self, config: LiveConfig, store: AlertStore, coordinates: bool) -> None:
        self._store = store
        outboxes = {outbox.name: outbox for outbox in store.outboxes}
        self.senders = {
            name: Sender(
                outboxes[name],
                _open_channel(destination, config.site.name, coordinates),
                store,
                lambda: config.site.console_url,
            )
            for name, destination in config.site.destinations.items()
        }

    def tasks(self) -> list[Task]:
        return [task for sender in self.senders.values() for task in sender.tasks()]

    def close(self) -> None:
        for sender in self.senders.values():
            sender.channel.close()

    def samples(self) -> Iterator[Sample]:
        for outbox in self._store.outboxes:
            yield "events_pending", (outbox.name,), len(outbox)
            yield "events_dropped_total", (outbox.name,), outbox.dropped


def _open_channel(destination: Destination, site_name: str, coordinates: bool) -> Channel:
    """A library is imported only by a site that uses it."""
    match destination:
        case Notify():
            from crowdgauge.notifications.apprise_channel import AppriseChannel

            return AppriseChannel(destination)
        case Mqtt():
            from crowdgauge.notifications.mqtt import MqttChannel

            return MqttChannel(destination, site_name, holds_states=coordinates)
    assert isinstance(destination, Webhook)
    return WebhookChannel(destination)
