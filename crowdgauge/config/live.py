"""The settings that a running process works by, and which changes to its config file it can take up."""

import logging
import math
import threading
import time
from collections.abc import Callable
from pathlib import Path

from crowdgauge.config.following import ConfigFile
from crowdgauge.config.site import DESTINATION_KEYS, Site
from crowdgauge.metrics import Declarations, Sample

log = logging.getLogger(__name__)

METRICS: Declarations = {
    "config_valid": ((), "0 while the config file has an error and the last good one keeps running.")
}
LIVE_KEYS = ("name", "timezone", "console", "retraining", "defaults", "camera_networks", "cameras", "plans", "areas")
REMOVAL_GRACE_S = 20  # a save may stall with half of the file written, and that half is often a valid config


class LiveConfig:
    def __init__(self, source: Site | ConfigFile, for_this_process: Callable[[Site], Site] = lambda site: site) -> None:
        """`for_this_process` puts in what the command line or the cluster decides, such as the port."""
        self.file = source if isinstance(source, ConfigFile) else None
        self._adjusted = for_this_process
        self._first = source.site if isinstance(source, ConfigFile) else source
        self.site = for_this_process(self._first)
        self._listeners: list[Callable[[Site], None]] = []
        self._outdated_since = math.inf
        self._reloading = threading.Lock()

    @property
    def error(self) -> str | None:
        return self.file.error if self.file else None

    @property
    def editable_path(self) -> Path | None:
        return self.file.path if self.file and self.file.editable else None

    @property
    def needs_restart(self) -> bool:
        return time.monotonic() - self._outdated_since >= REMOVAL_GRACE_S

    def on_change(self, listener: Callable[[Site], None]) -> None:
        self._listeners.append(listener)

    def reload(self, settled_only: bool = False) -> None:
        """Apply the config file if it has changed."""
        with self._reloading:
            if self.file and self.file.changed(settled_only):
                self._apply(self.file.site)

    def samples(self) -> list[Sample]:
        return [("config_valid", (), self.error is None)]

    def _apply(self, new: Site) -> None:
        fixed = [key for key in Site.model_fields if _read_once(new, key) != _read_once(self._first, key)]
        if fixed:
            log.warning("a restart is needed for the new %s", ", ".join(fixed))
        self._outdated_since = time.monotonic() if fixed else math.inf
        site = self._adjusted(new.model_copy(update={key: getattr(self._first, key) for key in fixed}))
        if site != self.site:
            self.site = site
            for listener in self._listeners:
                listener(site)
            log.info("config reloaded: the site has %d cameras", len(site.cameras))


def _read_once(site: Site, key: str) -> object:
    if key in DESTINATION_KEYS:
        return [destination.connection for destination in getattr(site, key)]
    return None if key in LIVE_KEYS else getattr(site, key)
