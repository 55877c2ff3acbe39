"""One running site, with a real mail server, a real MQTT broker and webhooks that fail in different ways."""

import email
import email.policy
import json
from contextlib import closing
from getpass import getuser

import pytest
from aiosmtpd.controller import Controller
from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion

from crowdgauge.alerts.store import AlertStore
from crowdgauge.alerts.subjects import ZoneSubject
from crowdgauge.config.destinations import Mqtt
from crowdgauge.notifications.channel import Message, Outcome
from crowdgauge.notifications.mqtt import MqttChannel
from tests.support.cameras import MjpegCamera
from tests.support.needs import need_program
from tests.support.processes import Program, free_port, wait_for
from tests.support.product import QUICK, Site, crowdgauge
from tests.support.receiver import Webhook
from tests.support.servers import sign_own_certificate

CAMERA = "quai 4/été"
TOPIC = "crowdgauge/zones/quai 4%2Fété/all"


class Mailbox:
    def __init__(self):
        self.mails = []

    async def handle_DATA(self, _server, _session, envelope):
        self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.default))
        return "250 OK"


@pytest.fixture
def mailbox():
    controller = Controller(mailbox := Mailbox(), "127.0.0.1", free_port())
    controller.start()
    mailbox.url = f"mailto://127.0.0.1:{controller.port}?from=crowd@station.example&to=room@station.example"
    yield mailbox
    controller.stop()


@pytest.fixture
def broker(tmp_path):
    port = free_port()
    with Program([need_program("mosquitto"), "-p", port], tmp_path / "mosquitto.log", port) as broker:
        yield broker


@pytest.fixture
def sign(broker):
    """Connects a sign, and gives what it has been told on each topic."""
    clients = []

    def connect():
        told, client = {}, Client(CallbackAPIVersion.VERSION2)
        client.on_message = lambda _client, _user, message: told.update({message.topic: message.payload})
        client.connect("127.0.0.1", broker.port)
        client.subscribe("#")
        client.loop_start()
        clients.append(client)
        return told

    yield connect
    for client in clients:
        client.disconnect()


def test_a_crowd_reaches_every_healthy_destination_and_a_drill_says_what_each_answered(
    tmp_path, crowd, empty_hall, mailbox, broker, sign
):
    def state(told):
        return json.loads(told.get(TOPIC) or "{}").get("state")

    with MjpegCamera(crowd.rgb) as camera, Webhook() as pager, Webhook(status=400) as refusing:
        settings = {
            "webhook": [
                {"url": f"http://127.0.0.1:{free_port()}/hunter2", "name": "dead"},
                {"url": refusing.url, "name": "refusing"},
                {"url": pager.url, "name": "pager"},
            ],
            "notify": mailbox.url,
            "mqtt": f"mqtt://127.0.0.1:{broker.port}",
            "defaults": {"input_pixels": 512 * 288, "fps": 1, "alerts": {"critical": {"people": 20} | QUICK}},
            "cameras": {CAMERA: camera.url},
        }
        told = sign()
        with Site(tmp_path, settings) as site:
            [mail] = wait_for(lambda: mailbox.mails)
            assert mail["Subject"] == f"{CAMERA} / all: CRITICAL, was ok"
            assert f"{site.url}/#/camera/quai%204%2F" in mail.get_body().get_content()
            [post] = wait_for(lambda: pager.taken)
            assert post["headers"]["User-Agent"].startswith("crowdgauge/")
            assert json.loads(wait_for(lambda: told.get("crowdgauge/events")))["id"] == post["id"]
            wait_for(lambda: state(told) == "critical")
            late = sign()
            wait_for(lambda: state(late) == "critical" and late.get("crowdgauge/status") == b"online")

            drill = crowdgauge("alerts", "test", site.config, "--seconds", 15)
            answers = {line.split(":")[0].split()[-1]: line for line in drill.stdout.splitlines()}
            assert drill.returncode == 1 and "hunter2" not in drill.stdout + site.output
            expected = {"dead": "refused", "refusing": "HTTP 400", "pager": "HTTP 200", "notify": "sent"}
            assert [name for name, text in (expected | {"mqtt": "took it"}).items() if text not in answers[name]] == []

            camera.show(empty_hall.rgb)
            wait_for(lambda: state(told) == "ok")
            refusing.status = 200
            wait_for(lambda: refusing.levels()[-1:] == ["ok"])
            assert refusing.levels() == pager.levels() == ["critical", "ok"]
            camera.show(None)
            wait_for(lambda: state(told) == "unknown")
            site.kill()
            wait_for(lambda: told["crowdgauge/status"] == b"offline")


def test_mqtts_reaches_a_broker_only_if_its_certificate_is_trusted(tmp_path):
    (certificate, key), port = sign_own_certificate(tmp_path, "localhost"), free_port()
    lines = [f"user {getuser()}", f"listener {port} 127.0.0.1", f"certfile {certificate}", f"keyfile {key}"]
    (config := tmp_path / "mosquitto.conf").write_text("\n".join([*lines, "allow_anonymous true", ""]))
    (alerts := AlertStore("site")).record(ZoneSubject("gate", "all"), "critical")
    destination, message = Mqtt(url=f"mqtts://localhost:{port}"), Message(tuple(alerts.recent_events()), "")
    with Program([need_program("mosquitto"), "-c", config], tmp_path / "mosquitto.log", port) as broker:
        with closing(MqttChannel(destination, "site", holds_states=False)) as channel:
            wait_for(lambda: "unknown ca" in broker.output)
            assert channel.send(message).outcome is Outcome.UNREACHABLE
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SSL_CERT_FILE", str(certificate))
            with closing(MqttChannel(destination, "site", holds_states=False)) as channel:
                wait_for(lambda: channel.send(message).outcome is Outcome.TAKEN)
