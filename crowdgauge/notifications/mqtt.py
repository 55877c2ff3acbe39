"""Messages and retained states over MQTT, for signs and building systems."""

import contextlib
import json
import threading
import time
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from paho.mqtt.client import Client, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from crowdgauge.config.destinations import Mqtt
from crowdgauge.notifications.channel import Answer, Message, Outcome
from crowdgauge.notifications.reports import ReportMessage

KEEP_ALIVE_S = 10  # the broker publishes our last will after one and a half times this
ANSWER_WITHIN_S = 10
REFRESH_EVERY_S, VALID_FOR_S = 5, 20
PLACES = ("zones", "areas")
ESCAPES = str.maketrans({symbol: f"%{ord(symbol):02X}" for symbol in "%/+#"})

Place = tuple[str, ...]  # the levels of its topic, such as ("zones", CAMERA, ZONE)
State = dict[str, Any]  # it has `state`, which is "unknown" wherever it cannot be known to be "ok"


class MqttChannel:
    """Every process publishes its own events. The coordinator's also holds the states, and has the last will."""

    def __init__(self, destination: Mqtt, site_name: str, holds_states: bool) -> None:
        url = urlsplit(destination.url.get_secret_value())
        self._prefix, self._site_name, self._holds_states = destination.topic, site_name, holds_states
        self._problem = "not connected yet"
        self._published: dict[str, tuple[State, float]] = {}
        self._retained: set[str] = set()  # our topics on the broker, including those from before a restart
        self._lock = threading.Lock()
        self._client = client = Client(CallbackAPIVersion.VERSION2)
        client.on_connect, client.on_connect_fail, client.on_message = self._connected, self._unreachable, self._found
        client.reconnect_delay_set(1, 5)
        if url.username:
            client.username_pw_set(unquote(url.username), unquote(url.password or ""))
        if url.scheme == "mqtts":
            client.tls_set()
        if holds_states:
            client.will_set(f"{self._prefix}/status", "offline", qos=1, retain=True)
        client.connect_async(url.hostname or "", url.port or (8883 if url.scheme == "mqtts" else 1883), KEEP_ALIVE_S)
        client.loop_start()

    def send(self, message: Message | ReportMessage) -> Answer:
        if not self._client.is_connected():
            return Answer(Outcome.UNREACHABLE, self._problem)
        sent = self._client.publish(f"{self._prefix}/events", json.dumps(message.to_json()), qos=1)
        with contextlib.suppress(RuntimeError, ValueError):  # the connection was lost, or the client's queue is full
            sent.wait_for_publish(ANSWER_WITHIN_S)
            if sent.is_published():
                return Answer(Outcome.TAKEN, "the broker took it")
        return Answer(Outcome.UNANSWERED, "the broker did not confirm it")

    def publish_states(self, states: Mapping[Place, State]) -> None:
        """A change of `state` or `level` goes at once, and the figures every few seconds."""
        if not self._client.is_connected():
            return
        by_topic, now = {self._topic(place): state for place, state in states.items()}, time.monotonic()
        with self._lock:
            for topic, state in by_topic.items():
                before, published_at = self._published.get(topic, ({}, 0))
                if now - published_at >= REFRESH_EVERY_S or any(
                    before.get(key) != state[key] for key in ("state", "level")
                ):
                    self._retain(topic, state)
            for topic in (self._retained | self._published.keys()) - by_topic.keys():
                self._client.publish(topic, b"", retain=True)
                self._published.pop(topic, None)
            self._retained.clear()

    def close(self) -> None:
        """Nothing that we leave behind says "ok"."""
        if self._holds_states and self._client.is_connected():
            with self._lock:
                for topic, (state, _) in self._published.items():
                    unknown = dict.fromkeys(state) | {
                        key: state.get(key) for key in ("camera", "zone", "area", "level")
                    }
                    shown = "unknown" if state["state"] == "ok" else state["state"]
                    self._retain(topic, unknown | {"state": shown, "measured": False, "reason": "stopped"})
            with contextlib.suppress(RuntimeError, ValueError):
                self._client.publish(f"{self._prefix}/status", "offline", qos=1, retain=True).wait_for_publish(2)
        self._client.disconnect()

    def _topic(self, place: Place) -> str:
        return "/".join([self._prefix, *(name.translate(ESCAPES) for name in place)])

    def _retain(self, topic: str, state: State) -> None:
        """Not queued while the broker is away, so that an old state never arrives late."""
        now = round(time.time(), 3)
        stamps = {"v": 1, "site": self._site_name, "time": now, "valid_until": now + VALID_FOR_S}
        self._client.publish(topic, json.dumps(state | stamps), retain=True)
        self._published[topic] = state, time.monotonic()

    def _connected(
        self, client: Client, _user: object, _flags: object, answer: ReasonCode, _properties: object
    ) -> None:
        self._problem = f"the broker answered: {answer}" if answer.is_failure else "the connection was lost"
        if self._holds_states and not answer.is_failure:
            with self._lock:
                self._published.clear()  # the broker may have lost them
            client.subscribe([(f"{self._prefix}/{kind}/#", 0) for kind in PLACES])
            client.publish(f"{self._prefix}/status", "online", qos=1, retain=True)

    def _unreachable(self, _client: Client, _user: object) -> None:
        self._problem = "the broker cannot be reached"

    def _found(self, _client: Client, _user: object, message: MQTTMessage) -> None:
        """A place that left the config while we were stopped must not stay "ok" for ever."""
        with contextlib.suppress(ValueError, LookupError, TypeError):
            if message.retain and json.loads(message.payload)["site"] == self._site_name:
                with self._lock:
                    self._retained.add(message.topic)
