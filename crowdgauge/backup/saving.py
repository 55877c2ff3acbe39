"""Writing a backup, while the site may be running."""

import contextlib
import os
import sqlite3
import tempfile
import time
import zipfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

from redis import Redis, RedisError

from counting.errors import InputError
from crowdgauge.backup import redis_contents
from crowdgauge.backup.archive import (
    BESIDE_CONFIG,
    CONFIG,
    DATA,
    FORMAT,
    MANIFEST,
    REDIS,
    Manifest,
    by_another_user,
    stored_files,
)
from crowdgauge.config.site import Site
from crowdgauge.store.connection import Connection
from crowdgauge.store.sqlite import BUSY_TIMEOUT_S

COMPRESSED_ALREADY = ("history.sqlite", "frames.sqlite")


def save(site: Site, config: Path, file: Path) -> list[str]:
    """The file appears whole or not at all, and only its owner may read it. Returns remarks on what it lacks."""
    if not site.data_dir.is_dir():
        raise InputError(f"{site.data_dir}: there is nothing to back up, since the site has not run with this data_dir")
    if file.resolve().is_relative_to(site.data_dir.resolve()):
        raise InputError(f"{file}: it would lie in data_dir, and be lost with it; write it somewhere else")
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"{file}: expected the name of a file, in a folder that exists")
    manifest, remarks = Manifest(v=FORMAT, release=version("crowdgauge"), site=site.name, time=time.time()), []
    with tempfile.TemporaryDirectory(dir=file.parent, prefix=f".{file.name}.") as folder:
        (partial := Path(folder, "backup.zip")).touch(0o600)
        with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
            archive.writestr(MANIFEST, manifest.model_dump_json())
            archive.write(config, CONFIG)
            for path in _beside_config(site, config):
                archive.write(path, f"{BESIDE_CONFIG}/{path.relative_to(config.resolve().parent)}")
            for path in stored_files(site.data_dir, config):
                _add_file(archive, path, f"{DATA}/{path.relative_to(site.data_dir)}", Path(folder, "snapshot"))
            with reachable_redis(site) as redis:  # last, so that it holds all that the history has yet to take in
                if redis:
                    _add_redis(archive, redis)
                else:
                    remarks.append("Redis cannot be reached, so the backup lacks its latest readings and events.")
        with partial.open("rb") as written:
            os.fsync(written.fileno())
        partial.replace(file)
    return remarks


@contextlib.contextmanager
def reachable_redis(site: Site) -> Iterator[Redis | None]:
    """The embedded server of a stopped site is started for as long as it is needed."""
    with contextlib.closing(Connection(site)) as connection:
        try:
            if not by_another_user(site.data_dir):
                connection.revive()
            redis = connection.redis if connection.redis.ping() else None
        except RedisError:
            redis = None
        try:
            yield redis
        except RedisError as error:
            raise InputError(f"cannot use Redis: {error}") from error


def _beside_config(site: Site, config: Path) -> set[Path]:
    """The files in the config's own folder that it names."""
    named = [camera.ca_file for camera in site.cameras.values()] + [plan.image for plan in site.plans.values()]
    found = {path.resolve() for path in named if path and path.is_file()}
    return {path for path in found if path.is_relative_to(config.resolve().parent)}


def _add_file(archive: zipfile.ZipFile, path: Path, name: str, snapshot: Path) -> None:
    if path.suffix != ".sqlite":
        with contextlib.suppress(FileNotFoundError):  # the site has just removed it
            archive.write(path, name)
        return
    try:
        with contextlib.closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_S)) as database:
            database.execute("VACUUM INTO ?", (str(snapshot),))
    except sqlite3.Error as error:
        raise InputError(f"{path}: it cannot be copied: {error}") from error
    archive.write(snapshot, name, zipfile.ZIP_STORED if path.name in COMPRESSED_ALREADY else None)
    snapshot.unlink()


def _add_redis(archive: zipfile.ZipFile, redis: Redis) -> None:
    with archive.open(REDIS, "w", force_zip64=True) as member:
        member.writelines(redis_contents.dump(redis))
