"""Where each camera's remembered view is kept: on disk, and in Redis so that it follows the camera to a new machine."""

import contextlib
import logging
from collections.abc import Collection
from pathlib import Path

from redis import Redis, RedisError

from counting.bundle import checksum
from counting.files import write_atomically
from crowdgauge.store import keys

log = logging.getLogger(__name__)


class Views:
    def __init__(self, data_dir: Path, redis: Redis | None = None) -> None:
        self._folder, self._redis = data_dir / "views", redis
        self._unsent: dict[str, bytes] = {}

    def recall(self, cameras: Collection[str]) -> dict[str, bytes]:
        """Empty for a camera that has none."""
        views = {camera: path.read_bytes() if (path := self._path(camera)).exists() else b"" for camera in cameras}
        if self._redis and cameras:
            with contextlib.suppress(RedisError):
                shared = zip(cameras, self._redis.hmget(keys.VIEWS, list(cameras)), strict=True)
                views |= {camera: view for camera, view in shared if isinstance(view, bytes)}
        return views

    def remember(self, camera: str, view: bytes) -> None:
        """Returns at once."""
        self._unsent[camera] = view

    def flush(self, redis_up: bool) -> None:
        for camera, view in self._unsent.copy().items():
            try:
                if not (path := self._path(camera)).exists() or path.read_bytes() != view:
                    write_atomically(path, view)
            except OSError as error:
                log.warning("cannot save a camera's view: %s", error)
            if self._redis:
                try:
                    if not redis_up:
                        continue
                    self._redis.hset(keys.VIEWS, camera, view)
                except RedisError:
                    return
            if self._unsent[camera] is view:
                del self._unsent[camera]

    def _path(self, camera: str) -> Path:
        return self._folder / f"{checksum(camera.encode())[:24]}.npz"
