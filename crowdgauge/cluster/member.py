"""The Ray actor: an ordinary monitor on a thread. On any trouble it exits, and Ray starts it again somewhere."""

import contextlib
import logging
import os
import threading
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import RayError

from counting.errors import InputError
from crowdgauge.cluster.brief import Brief
from crowdgauge.config.following import ConfigFile
from crowdgauge.config.site import no_cameras
from crowdgauge.config.values import Endpoint
from crowdgauge.console.server import bind, serving
from crowdgauge.monitor.chore import Chore
from crowdgauge.monitor.service import Monitor
from crowdgauge.monitor.sharding import HUB, Shard
from crowdgauge.process import set_up_process
from crowdgauge.watchdog import report_progress, watchdog

log = logging.getLogger(__name__)

HUB_NAME = "hub"
ASK_EVERY_S = 1
SHOW_ERROR_S = 5


class Member:
    """The hub stays on the machine that has the config and serves the console; the others ask it for the config."""

    def __init__(self, index: int, of: int, threads: int, brief_file: str) -> None:
        """Ray stores these arguments, and runs only this again after a failure."""
        set_up_process()
        self._shard, self._threads, self._brief_file = Shard(index, of, clustered=True), threads, Path(brief_file)
        self._brief: Brief | None = None
        self._monitor: Monitor | None = None
        self._problem: str | None = "starting"
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._live, daemon=True)
        self._thread.start()

    def brief(self) -> Brief | None:
        return self._brief

    def describe(self) -> dict[str, Any]:
        monitor, brief = self._monitor, self._brief
        return {
            "problem": self._problem or (monitor.config_error if monitor else None),
            "machine": ray.util.get_node_ip_address(),
            "pid": os.getpid(),
            "cameras": len(monitor.worker.cameras) if monitor else None,
            "address": str(monitor.worker.site.listen) if monitor else None,
            "applied": Brief.of(monitor.config).digest if monitor and monitor.config and brief else None,
        }

    def stop(self) -> None:
        """Sends what it still holds."""
        self._stopping.set()
        self._thread.join(20)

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
        hub = self._shard.index == HUB
        while not (brief := self._fetch()):
            if self._stopping.wait(ASK_EVERY_S / 2):
                return
        if not hub:
            Chore("asking the hub", self._fetch, ASK_EVERY_S).start()
        config = ConfigFile(brief.config_path, brief.content.encode(), None if hub else self._content, no_cameras)
        site = config.site.model_copy(update={"runtime": "cpu"} if hub else {})  # the hub is given no GPU
        listen = (
            site.listen if hub else Endpoint(ray.util.get_node_ip_address(), site.listen.port + 1 + self._shard.index)
        )
        console = site.console.model_copy(update={"url": site.console_url})
        listener = bind(listen)
        monitor = Monitor(
            site.model_copy(update={"listen": listen, "console": console}), config, self._shard, self._threads
        )
        with serving(monitor, listener):
            self._monitor, self._problem, variables, passed_on = monitor, None, brief.variables, config.content
            while monitor.worker.progressing and not monitor.needs_restart and not self._stopping.wait(1):
                brief = (self._fetch() if hub else self._brief) or brief
                if variables != (variables := brief.variables):
                    config.parse_again()
                monitor.tick()
                report_progress()
                if hub and config.content != passed_on:
                    with contextlib.suppress(OSError):  # on a full disk, the others keep the config that they have
                        Brief(brief.config_path, config.content.decode(), variables).write(self._brief_file)
                        passed_on = config.content

    def _fetch(self) -> Brief | None:
        """While the hub or Ray's head is away, the last one stands."""
        with contextlib.suppress(RayError, ValueError):
            brief: Any
            if self._shard.index == HUB:
                brief = Brief.read(self._brief_file)
            else:
                brief = ray.get(ray.get_actor(HUB_NAME).brief.remote(), timeout=10)
            if brief and brief != self._brief:
                os.environ.update(brief.variables)
                self._brief = brief
        return self._brief

    def _content(self) -> bytes:
        assert self._brief
        return self._brief.content.encode()
