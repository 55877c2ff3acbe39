"""The one thread of a worker that writes to Redis."""

import logging
import math
import threading
import time

from redis import RedisError
from redis.client import Pipeline

from crowdgauge.config.site import Site
from crowdgauge.monitor.outbox import Outbox, npy
from crowdgauge.monitor.status import CAMERA_STATUS
from crowdgauge.monitor.worker import Worker
from crowdgauge.store import keys
from crowdgauge.store.alert_sync import reconcile, send_events
from crowdgauge.store.connection import Connection
from crowdgauge.store.keys import Place
from crowdgauge.store.ledger import DRILL_PLACE, REDIS, Ledger
from crowdgauge.store.workers import announce

log = logging.getLogger(__name__)

SYNC_EVERY_S, ANNOUNCE_EVERY_S = 1.0, 10
FRESH_FOR_S = 10
READINGS_PER_CALL = 2000
# Maps and statuses expire in seconds; in an append-only file they would be gigabytes a day for each camera.
SET_IN_MEMORY = "redis.set_repl(redis.REPL_REPLICA) redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])"


class Publisher:
    def __init__(self, connection: Connection, worker: Worker, ledger: Ledger, outbox: Outbox) -> None:
        self.up: bool | None = None
        self._connection, self._worker, self._ledger, self._outbox = connection, worker, ledger, outbox
        self._synced_at = self._announced_at = -math.inf
        self._swept: Site | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="redis", daemon=True)

    def start(self) -> None:
        """Returns once standing alerts are known, so that no scrape sees a false "ok" after a restart."""
        self._attempt()
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._ledger.news[REDIS].set()
        self._thread.join(5)
        self._ledger.save()

    def _run(self) -> None:
        news = self._ledger.news[REDIS]
        while not self._stopping.is_set():
            (news if self.up else self._stopping).wait(SYNC_EVERY_S)
            news.clear()
            self._attempt()
        if self.up:
            self._attempt()

    def _attempt(self) -> None:
        self._ledger.save()
        try:
            if not self.up:
                self._connection.revive()
            send_events(self._connection.redis, self._ledger, self._worker.site.history.alerts)
            if time.monotonic() - self._synced_at >= SYNC_EVERY_S:
                self._sync()
            self._send_readings()
        except (RedisError, OSError, ValueError, TypeError) as error:
            if self.up is not False:
                log.warning("Redis is not taking writes (%s); counting goes on, and alerts are kept for it", error)
            self.up, self._synced_at, self._announced_at = False, -math.inf, -math.inf
        else:
            if self.up is False:
                log.info("Redis is back")
            self.up = True

    def _sync(self) -> None:
        redis, site, ledger = self._connection.redis, self._worker.site, self._ledger
        # Hundreds of workers cannot each read every place every second.
        everywhere = self._worker.shard.keeper or site is not self._swept or not self.up
        own = [(name, zone) for name, watch in self._worker.cameras.items() for zone in (None, *watch.config.shapes)]
        reconcile(redis, ledger, None if everywhere or not own else [DRILL_PLACE, *own])
        if site is not self._swept:
            self._end_removed(site)
        if self._worker.shard.index == 0:
            level = "critical" if redis.exists(keys.DRILL) else "ok"
            if level != ledger.standing(DRILL_PLACE).level:
                ledger.record(DRILL_PLACE, level)
        with redis.pipeline(transaction=False) as pipeline:
            for status in self._worker.statuses():
                _set_briefly(pipeline, keys.status(status.camera), CAMERA_STATUS.dump_json(status), FRESH_FOR_S)
            pipeline.execute()
        if time.monotonic() - self._announced_at >= ANNOUNCE_EVERY_S:
            announce(redis, self._worker.shard.name, str(self._connection.as_others_reach(site.listen)))
            self._announced_at = time.monotonic()
        self._synced_at = time.monotonic()

    def _end_removed(self, site: Site) -> None:
        """Only alerts that this config raised: another may be watching other cameras through the same Redis."""
        for place, standing in self._ledger.all_standing().items():
            if standing.level != "ok" and standing.source == self._ledger.source and (removed := _removed(place, site)):
                self._ledger.record(place, "ok", reason=f"the {removed} was removed from the config")
        self._swept = site

    def _send_readings(self) -> None:
        history = self._worker.site.history
        while readings := self._outbox.take_readings(READINGS_PER_CALL):
            newest_maps, all_maps = self._outbox.take_maps()
            with self._connection.redis.pipeline(transaction=False) as pipeline:
                for camera, (counted_at, density) in newest_maps.items():
                    if (left_s := math.ceil(counted_at + FRESH_FOR_S - time.time())) > 0:
                        _set_briefly(pipeline, keys.density(camera), npy(density), left_s)
                for camera, reading in readings:
                    pipeline.xadd(keys.readings(camera), {"json": reading}, maxlen=history.readings)
                for camera, counted_at, density in all_maps:
                    entry = {"v": 1, "time": counted_at, "npy": npy(density)}
                    pipeline.xadd(keys.density_history(camera), entry, maxlen=history.density_maps, approximate=False)  # type: ignore[arg-type]
                try:
                    pipeline.execute()
                except RedisError:
                    self._outbox.dropped += len(readings)  # some may have arrived, and sending again would repeat them
                    raise


def _set_briefly(pipeline: Pipeline, key: str, value: bytes, seconds: int) -> None:
    pipeline.eval(SET_IN_MEMORY, 1, key, value, seconds)


def _removed(place: Place, site: Site) -> str | None:
    camera, zone = place
    if place == DRILL_PLACE:
        return None
    if camera not in site.cameras:
        return "camera"
    return "zone" if zone is not None and zone not in site.cameras[camera].shapes else None
