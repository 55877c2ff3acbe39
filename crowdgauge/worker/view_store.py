"""Where each camera's remembered view is kept: on disk, and in Redis so that it follows the camera to a new machine."""

import logging
import threading
from collections.abc import Collection
from pathlib import Path

from redis import Redis

from counting.bundle import checksum
from counting.files import write_atomically
from crowdgauge.store import keys
from crowdgauge.store.link import RedisLink
from crowdgauge.worker.view_format import recency

log = logging.getLogger(__name__)


class ViewStore:
    """Of two copies the later is used, so a Redis that is restored from an old dump cannot erase `moved`."""

    def __init__(self, data_dir: Path, link: RedisLink | None = None) -> None:
        self._folder, self._link = data_dir / "views", link
        self._unsaved: dict[str, bytes] = {}
        self._unshared: set[str] = set()
        self._own: set[str] = set()
        self._shared_on_connection = 0
        self._lock, self._flushing = threading.Lock(), threading.Lock()

    def recall(self, cameras: Collection[str]) -> dict[str, bytes]:
        """Empty for a camera that has none."""
        views = {camera: self._local(camera) for camera in cameras}
        shared = (
            self._link.attempt(lambda redis: redis.hmget(keys.VIEWS, list(views))) if self._link and views else None
        )
        for camera, theirs in zip(cameras, shared or (), strict=False):
            if isinstance(theirs, bytes) and recency(theirs) > recency(views[camera]):
                views[camera] = theirs
        return views

    def remember(self, camera: str, view: bytes) -> None:
        """Returns at once."""
        with self._lock:
            self._unsaved[camera] = view
            self._unshared.add(camera)
            self._own.add(camera)

    def rename(self, old: str, new: str) -> None:
        if view := self.recall([old])[old]:
            self.remember(new, view)
            if self._link:  # what an earlier camera of that name left
                self._link.attempt(lambda redis: redis.hdel(keys.VIEWS, new))

    def flush(self) -> None:
        with self._flushing:
            self._save()
            if self._link:
                self._link.attempt(self._share)

    def _save(self) -> None:
        for camera, view in self._unsaved.copy().items():
            try:
                write_atomically(self._path(camera), view)
            except OSError as error:
                log.debug("cannot save a camera's view: %s", error)  # the alert store reports a full disk
                return
            with self._lock:
                if self._unsaved[camera] is view:
                    del self._unsaved[camera]

    def _share(self, redis: Redis) -> None:
        assert self._link
        with self._lock:
            cameras = self._own if self._shared_on_connection != self._link.connections else self._unshared
            cameras, self._unshared = set(cameras), set()
        self._shared_on_connection = self._link.connections  # after a failure there is a new one, and all go again
        for camera in cameras:
            ours, theirs = self._local(camera), redis.hget(keys.VIEWS, camera)
            if not isinstance(theirs, bytes) or recency(ours) > recency(theirs):
                redis.hset(keys.VIEWS, camera, ours)

    def _local(self, camera: str) -> bytes:
        path = self._path(camera)
        return self._unsaved.get(camera) or (path.read_bytes() if path.exists() else b"")

    def _path(self, camera: str) -> Path:
        return self._folder / f"{checksum(camera.encode())[:24]}.npz"
