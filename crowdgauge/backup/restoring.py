"""Putting a backup back. Nothing is touched until all of it has been read, and what was there is kept aside."""

import contextlib
import shutil
import tempfile
import time
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from filelock import FileLock, Timeout
from redis import Redis

from counting.errors import InputError
from counting.files import write_atomically
from crowdgauge.alerts.database import AlertDatabase
from crowdgauge.backup import redis_contents
from crowdgauge.backup.archive import (
    BESIDE_CONFIG,
    CONFIG,
    DATA,
    FORMAT,
    MANIFEST,
    REDIS,
    SET_ASIDE,
    Manifest,
    by_another_user,
    stored_entries,
)
from crowdgauge.backup.saving import reachable_redis
from crowdgauge.config.site import Site, load_site, no_cameras
from crowdgauge.history import times
from crowdgauge.history.recorder import history_outbox
from crowdgauge.retraining.outcome import OutcomeLog
from crowdgauge.store import claims, keys

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, IndexError, NotImplementedError)
STOP_IT = "stop it first. Nothing was changed"


def restore(config: Path, file: Path) -> list[str]:
    """Returns what was done, in words. A config that exists is used, and is never overwritten."""
    with contextlib.ExitStack() as stack:
        with _reading(file):
            archive = stack.enter_context(zipfile.ZipFile(file))
            manifest, saved_config = Manifest.model_validate_json(archive.read(MANIFEST)), archive.read(CONFIG)
        if manifest.v > FORMAT:
            raise InputError(f"{file}: a newer crowdgauge ({manifest.release}) wrote it")
        site = load_site(config, None if config.exists() else saved_config, no_cameras)
        site.data_dir.mkdir(0o700, parents=True, exist_ok=True)
        if by_another_user(site.data_dir):
            raise InputError(f"{site.data_dir}: it belongs to the site's own user; run this as that user, not as root")
        stack.enter_context(_stopped(site))
        if not (redis := stack.enter_context(reachable_redis(site))):
            raise InputError("Redis cannot be reached; start it first. Nothing was changed")
        _refuse_if_in_use(redis)
        unpacked = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=site.data_dir, prefix=".restoring-")))
        with _reading(file):
            _unpack(archive, unpacked)
        aside = _swap(site, config, redis, unpacked)
        remarks = [f'Restored "{manifest.site}" as it was at {times.iso(int(manifest.time), site.timezone)}.']
        if aside:
            remarks.append(f"What was stored before is in {aside}; delete that when all is well.")
        return remarks + _restore_config(config, saved_config, unpacked / BESIDE_CONFIG)


@contextlib.contextmanager
def _reading(file: Path) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        raise InputError(f"{file}: it is not a crowdgauge backup, or it is damaged. Nothing was changed") from error


@contextlib.contextmanager
def _stopped(site: Site) -> Iterator[None]:
    """No part of the site can start here until the block ends."""
    running = site.data_dir / "running"
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(FileLock(running / "starting.lock", timeout=5))
            for path in set(running.glob("*.lock")) - {running / "starting.lock"}:
                stack.enter_context(FileLock(path, timeout=0.5))
        except Timeout:
            raise InputError(f"the site is running; {STOP_IT}") from None
        try:
            with OutcomeLog(site.data_dir).lock(0.5):
                pass
        except Timeout:
            raise InputError(f"a retraining is running; {STOP_IT}") from None
        yield


def _refuse_if_in_use(redis: Redis) -> None:
    """By a worker on another machine. The claim of one that was killed runs out in a few seconds."""
    nobody = claims.Claim("restore", "", None, "", False, "", frozenset(), 0)
    if redis.exists(keys.CLAIMS) and (user := claims.running_rival_in_redis(redis, nobody)):
        raise InputError(f"Redis is in use by {user}; {STOP_IT}")


def _unpack(archive: zipfile.ZipFile, folder: Path) -> None:
    if (needed := sum(member.file_size for member in archive.infolist())) > shutil.disk_usage(folder).free:
        raise InputError(f"{folder.parent}: the backup needs {needed / 1e6:.0f} MB of free space. Nothing was changed")
    archive.extractall(folder)  # it checks each file's CRC, and keeps every name inside the folder
    for path in folder.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
    (folder / REDIS).touch()
    with (folder / REDIS).open("rb") as lines:
        for line in lines:
            redis_contents.parse(line)
    _forget_undelivered(AlertDatabase(folder / DATA))


def _forget_undelivered(alerts: AlertDatabase) -> None:
    """They went out long ago, and an old "all clear" must not be sent again. The history may still lack its own."""
    for shard in alerts.shards_with_events():
        saved = alerts.read(shard)
        kept = {key: queues for key, queues in saved.outboxes.items() if key[1] == history_outbox().fingerprint}
        alerts.write(shard, replace(saved, outboxes=kept), saved)


def _swap(site: Site, config: Path, redis: Redis, unpacked: Path) -> Path | None:
    aside = Path(tempfile.mkdtemp(dir=site.data_dir, prefix=f"{SET_ASIDE}{time.strftime('%Y-%m-%d')}-"))
    with (aside / REDIS).open("wb") as lines:
        lines.writelines(redis_contents.dump(redis))
    for entry in stored_entries(site.data_dir, config):
        entry.rename(aside / entry.name)
    for entry in stored_entries(unpacked / DATA, config):
        entry.rename(site.data_dir / entry.name)
    with (unpacked / REDIS).open("rb") as lines:
        redis_contents.replace_with(redis, lines)
    if any(path.is_file() and path.stat().st_size for path in aside.rglob("*")):
        return aside
    shutil.rmtree(aside)
    return None


def _restore_config(config: Path, saved: bytes, beside: Path) -> list[str]:
    for path in beside.rglob("*"):
        if path.is_file() and not (target := config.parent / path.relative_to(beside)).exists():
            write_atomically(target, path.read_bytes())
    if not config.exists():
        write_atomically(config, saved)
        return [f"The config is in {config}."]
    if config.read_bytes() == saved:
        return []
    return [f"{config} is left as it is. It differs from the backup's own, which is {CONFIG} in the archive."]
