"""Checks of this machine. Each does the real thing."""

import platform
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from importlib.metadata import version
from pathlib import Path

from counting.cores import usable_cores
from counting.counter import Counter
from counting.errors import InputError
from counting.runtimes.cpu import cpu_name
from counting.runtimes.probe import probe_frame
from counting.sizing import Size
from crowdgauge.config.loading import load
from crowdgauge.config.site import Site, site_from
from crowdgauge.models.choice import models_by_preference
from crowdgauge.onboarding.capacity import cameras_in_a_rush
from crowdgauge.simulator.clip import CameraKind
from crowdgauge.store.connection import Connection, visit
from ingest.decoder import gpu_can_decode

MIN_FREE_BYTES = 2**30


def examine(config: Path | None) -> Iterator[tuple[str, bool, str]]:
    """A subject, whether it passed, and what was found."""
    site = load(config, Site) if config else site_from({"cameras": {}})
    checks: dict[str, Callable[[Site], str]] = {
        "software": lambda _: f"crowdgauge {version('crowdgauge')} on Python {platform.python_version()}",
        "processor": lambda _: f"{cpu_name()}, {usable_cores()} usable cores",
        "decoder": lambda _: "on the GPU" if gpu_can_decode() else "on the CPU",
        "counter": _counter,
        "redis": _redis,
        "disk": _disk,
    }
    if config:
        checks["capacity"] = _capacity
    for subject, check in checks.items():
        try:
            yield subject, True, check(site)
        except (InputError, OSError) as error:
            yield subject, False, str(error)


def _open_counter(site: Site) -> Counter:
    return Counter(models_by_preference(site)[0], site.runtime, precision=site.precision, threads=1)


def _counter(site: Site) -> str:
    counter, frame = _open_counter(site), probe_frame(Size(1024, 768))
    counter.count(frame)
    start = time.perf_counter()
    people = counter.count(frame).people
    took_ms, runtime = 1000 * (time.perf_counter() - start), counter.runtime
    found = f"{people:.0f} people in the built-in frame, {took_ms:.0f} ms"
    return f"{counter.bundle.name} on {runtime.name} in {runtime.precision}: {found}"


def _capacity(site: Site) -> str:
    """It is no failure to have more cameras, since they may be smaller or be shared with other machines."""
    holds = cameras_in_a_rush(_open_counter(site), CameraKind(Size(1920, 1080)))
    found = f"about {holds} cameras of 1080p when all are in alert; the config has {len(site.cameras)}"
    return found if len(site.cameras) <= holds else f"{found}, so use substreams, more cores or more machines"


def _redis(site: Site) -> str:
    if site.redis:
        with visit(site) as redis:
            about = redis.info()
        if not about.get("aof_enabled"):
            raise InputError("it keeps no append-only file, so a restart loses its history; set appendonly yes")
        return f"version {about['redis_version']} answers"
    with tempfile.TemporaryDirectory() as folder:
        connection = Connection(site.model_copy(update={"data_dir": Path(folder)}))
        try:
            connection.revive()
        finally:
            connection.close()
    return "the embedded server starts"


def _disk(site: Site) -> str:
    folder = next(folder for folder in (site.data_dir, *site.data_dir.parents) if folder.exists())
    tempfile.TemporaryFile(dir=folder).close()
    if (free := shutil.disk_usage(folder).free) < MIN_FREE_BYTES:
        raise InputError(f"only {free / 2**20:.0f} MB are free in {folder}")
    return f"{free / 2**30:.0f} GB free in {folder}"
