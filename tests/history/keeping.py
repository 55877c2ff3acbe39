"""A recorder with a real Redis, whose readings and events a test makes up."""

import json
import re
import time

import numpy as np

from counting.pictures import to_jpeg
from crowdgauge.alerts.redis_sync import send_events
from crowdgauge.alerts.store import AlertStore
from crowdgauge.clock import ManualClock
from crowdgauge.config.live import LiveConfig
from crowdgauge.config.site import site_from
from crowdgauge.history import queries, times
from crowdgauge.history.blocks import fold_journal
from crowdgauge.history.database import reading, writing
from crowdgauge.history.footage import Pictures
from crowdgauge.history.incidents import incidents_between
from crowdgauge.history.recorder import Recorder, history_outbox
from crowdgauge.store import keys

START = int(time.time()) // 60 * 60 - 1800
STILL = to_jpeg(np.zeros((90, 160, 3), np.uint8))
LEFT = {"polygon": [[0, 0], [0.5, 0], [0.5, 1], [0, 1]]}
GATE = {"url": "rtsp://192.0.2.1/s", "alerts": {"warning": {"people": 50}}, "zones": {"left": LEFT}}


def reading_of(camera, seconds, people, **zones):
    zones = {"all": people} | zones
    figures = {
        name: each if isinstance(each, dict) else {"people": each, "level": "ok"} for name, each in zones.items()
    }
    return {"v": 1, "camera": camera, "time": START + seconds, "zones": figures}


def cells(html, place, table=0):
    """Of a place's row in a report."""
    row = re.findall(rf"<tr><th>{re.escape(place)}\s*(<td.*?)(?=<tr>|</tbody>)", html, re.S)[table]
    return [" ".join(re.sub("<[^>]*>", " ", cell).split()) for cell in re.split("<td[^>]*>", row)[1:]]


class Keeping:
    def __init__(self, folder, link, **settings):
        self.folder, self.link, self.redis = folder / "data", link, link.connection.redis
        self.folder.mkdir(exist_ok=True)
        self.config, self.clock = LiveConfig(self.site(**settings)), ManualClock(START)
        self.pictures = Pictures(lambda camera: b"outline of " + camera.encode(), lambda camera: STILL)
        self.restart()

    def site(self, **settings):
        return site_from({"data_dir": self.folder, "timezone": "Europe/London", "cameras": {"gate": GATE}} | settings)

    def restart(self):
        """As after `kill -9`: nothing that was in memory is left."""
        self.outbox = history_outbox()
        self.alerts = AlertStore("test", [self.outbox], self.clock)
        self.recorder = Recorder(self.config, self.link, self.alerts, self.outbox, self.pictures)

    def configure(self, **settings):
        self.config.site = self.site(**settings)

    def publish(self, readings, id="*"):
        with self.redis.pipeline(transaction=False) as pipeline:
            for each in readings:
                key = keys.area_readings(each["area"]) if "area" in each else keys.readings(each["camera"])
                pipeline.xadd(key, {"json": json.dumps(each)}, id)
            pipeline.execute()

    def record(self, readings=()):
        self.publish(readings)
        send_events(self.redis, self.alerts, 1000)
        self.recorder.close()

    def fold(self):
        with writing(self.folder) as database:
            fold_journal(database)

    def rows(self, start, end, step=10, **names):
        with reading(self.folder) as database:
            places = queries.chosen_places(database, names or {"camera": "gate", "zone": "all"})
            edges = times.step_edges(START + start, START + end, step, self.config.site.timezone)
            return list(queries.history_rows(database, places, edges))

    def column(self, name, *span, **names):
        return [row[name] for row in self.rows(*span, **names)]

    def incidents(self):
        with reading(self.folder) as database:
            return incidents_between(database, 0, 2**33)
