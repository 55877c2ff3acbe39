"""The Ray actor: an ordinary worker or coordinator. On any trouble it exits, and Ray starts it again somewhere."""

import contextlib
import logging
import os
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError

from counting.errors import InputError
from crowdgauge.app import Running, running
from crowdgauge.cluster.snapshot import ConfigSnapshot
from crowdgauge.config.following import ConfigFile
from crowdgauge.config.live import LiveConfig
from crowdgauge.config.sharding import COORDINATOR, Role, Shard
from crowdgauge.config.site import Site, no_cameras
from crowdgauge.config.values import Endpoint
from crowdgauge.console.server import bind
from crowdgauge.process import set_up_process
from crowdgauge.tasks import SupervisedTask, Task
from crowdgauge.watchdog import report_progress, watchdog

log = logging.getLogger(__name__)

FETCH_EVERY_S = 1
SHOW_ERROR_S = 5


class Actor:
    """The coordinator stays on the machine that has the config file, and the workers ask it for the config."""

    def __init__(self, index: int | None, workers: int, threads: int, snapshot_file: str) -> None:
        """Ray stores these arguments, and runs only this again after a failure. The coordinator has no `index`."""
        set_up_process()
        self._role = Role(None if index is None else Shard(index, workers), workers, clustered=True)
        self._threads, self._snapshot_file = threads, Path(snapshot_file)
        self._snapshot: ConfigSnapshot | None = None
        self._config: LiveConfig | None = None
        self._running: Running | None = None
        self._problem: str | None = "starting"
        self._stopping = threading.Event()
        self._life = SupervisedTask(Task("the actor", self._live, interrupt=self._stopping.set))

    def snapshot(self) -> ConfigSnapshot | None:
        return self._snapshot

    def describe(self) -> dict[str, Any]:
        found = {"problem": self._problem, "machine": ray.util.get_node_ip_address(), "pid": os.getpid()}
        if not (self._running and self._config and self._config.file):
            return found | dict.fromkeys(("cameras", "address", "applied"))
        return found | {
            "problem": self._problem or self._config.error,
            "cameras": len(self._running.worker.cameras) if self._running.worker else 0,
            "address": str(self._config.site.listen),
            "applied": ConfigSnapshot.of(self._config.file).digest,
        }

    def stop(self) -> None:
        """Sends what it still holds."""
        self._life.stop()
        self._life.join(20)

    def _live(self) -> None:
        try:
            with watchdog():
                self._serve()
        except Exception as error:
            log.error("%s", error, exc_info=not isinstance(error, InputError))
            self._problem = str(error)
            self._stopping.wait(SHOW_ERROR_S)
        if not self._stopping.is_set():
            os._exit(1)

    def _serve(self) -> None:
        while not (snapshot := self._fetch()):
            if self._stopping.wait(FETCH_EVERY_S / 2):
                return
        read = None if self._role.coordinates else self._content
        file = ConfigFile(snapshot.config_path, snapshot.content.encode(), read, no_cameras)
        self._config = config = LiveConfig(file, self._for_this_actor)
        with running(config, self._role, bind(config.site.listen), self._threads) as process:
            process.supervisor.start(Task("fetching the config", self._fetch, FETCH_EVERY_S))
            self._running, self._problem, passed_on = process, None, file.content
            while process.supervisor.progressing and not config.needs_restart and not self._stopping.wait(1):
                report_progress()
                if self._role.coordinates and file.content != passed_on:
                    passed_on = self._pass_on(file.content) or passed_on

    def _for_this_actor(self, site: Site) -> Site:
        if self._role.shard is None:
            return site.model_copy(update={"runtime": "cpu"})  # the coordinator is given no GPU
        listen = Endpoint(ray.util.get_node_ip_address(), site.listen.port + 1 + self._role.shard.index)
        console = site.console.model_copy(update={"url": site.console_url})
        return site.model_copy(update={"listen": listen, "console": console})

    def _pass_on(self, content: bytes) -> bytes | None:
        """None on a full disk, and then the workers keep the config that they have."""
        assert self._snapshot
        with contextlib.suppress(OSError):
            replace(self._snapshot, content=content.decode()).write(self._snapshot_file)
            return content
        return None

    def _fetch(self) -> ConfigSnapshot | None:
        """While the coordinator or Ray's head is away, the last one stands."""
        with contextlib.suppress(RayError, ValueError, FileNotFoundError):
            fetched: Any
            if self._role.coordinates:
                fetched = ConfigSnapshot.read(self._snapshot_file)
            else:
                fetched = ray.get(ray.get_actor(COORDINATOR).snapshot.remote(), timeout=10)
            if fetched and fetched != self._snapshot:
                self._take_up(fetched)
        return self._snapshot

    def _take_up(self, snapshot: ConfigSnapshot) -> None:
        variables_changed = self._snapshot is not None and snapshot.variables != self._snapshot.variables
        os.environ.update(snapshot.variables)
        self._snapshot = snapshot
        if variables_changed and self._config and self._config.file:
            self._config.file.parse_again()

    def _content(self) -> bytes:
        assert self._snapshot
        return self._snapshot.content.encode()
