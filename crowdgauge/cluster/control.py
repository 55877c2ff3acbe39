"""Telling Ray which actors there should be. Where they run is Ray's choice."""

import contextlib
import math
import os
import time
from collections.abc import Iterator
from typing import Any

import ray
from ray.exceptions import AuthenticationError, RayError

from counting.bundle import checksum
from counting.errors import InputError
from crowdgauge.cluster.actor import Actor
from crowdgauge.cluster.snapshot import ConfigSnapshot, snapshot_path
from crowdgauge.config.following import ConfigFile
from crowdgauge.config.sharding import COORDINATOR
from crowdgauge.config.site import HeadConfig
from crowdgauge.config.values import Endpoint
from crowdgauge.store.connection import own_address_toward

CAMERAS_PER_CPU = 8
ANSWER_WITHIN_S = 4
UNPLACED = "not running: it is starting, or no machine has the CPUs and GPUs for it"

Actors = dict[str, dict[str, Any]]


@contextlib.contextmanager
def connected(site: HeadConfig, head: Endpoint) -> Iterator[None]:
    """Each config has a namespace of its own, so sites can share a cluster."""
    namespace = f"crowdgauge-{checksum(bytes(site.data_dir.resolve()))[:12]}"
    quiet = {"log_to_driver": False, "logging_level": "ERROR"}
    try:
        ray.init(str(head), namespace=namespace, _node_ip_address=own_address_toward(head.host), **quiet)  # type: ignore[arg-type]
    except AuthenticationError:
        raise InputError(f"Ray at {head} refuses this machine's token") from None
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise InputError(f"cannot join Ray at {head}; run this on one of its machines ({error})") from error
    try:
        yield
    finally:
        ray.shutdown()


def up(config: ConfigFile, wait_s: float) -> Actors:
    site, here = config.site, {f"node:{ray.util.get_node_ip_address()}": 0.001}
    if ray.get(ray.remote(num_cpus=0, resources=here)(lambda: os.environ.get("RAY_AUTH_MODE")).remote()) != "token":
        raise InputError("this Ray cluster takes code from anyone; start it with RAY_AUTH_MODE=token")
    if not site.redis and sum(node["Alive"] for node in ray.nodes()) > 1:
        raise InputError('the config needs "redis": the embedded server cannot be shared between machines')
    (snapshot := ConfigSnapshot.of(config)).write(path := snapshot_path(site.data_dir))
    settings = site.cluster
    room = int(ray.cluster_resources().get("CPU", 0)) // settings.cpus  # a slow camera is better than an unwatched one
    workers = settings.workers or max(1, min(math.ceil(len(site.cameras) / CAMERAS_PER_CPU / settings.cpus), room))
    placed = {"num_cpus": settings.cpus, "num_gpus": settings.gpus, "resources": {} if site.redis else here}
    # A name says all that a running actor cannot change, so one whose name is still wanted can stay.
    shape = f"of {workers}, {settings.cpus} CPU, {settings.gpus:g} GPU" + ("" if site.redis else ", here")
    wanted: dict[str, tuple[int | None, int, dict[str, Any]]] = {
        COORDINATOR: (None, 1, {"num_cpus": 0, "resources": here})
    }
    wanted |= {f"worker {index} {shape}": (index, settings.cpus, placed) for index in range(workers)}
    running = set(ray.util.list_named_actors())
    _stop(running if running - wanted.keys() else set())
    for name, (index, threads, resources) in wanted.items():
        options = {"lifetime": "detached", "max_restarts": -1, "scheduling_strategy": "SPREAD"} | resources
        ray.remote(Actor).options(name=name, get_if_exists=True, **options).remote(index, workers, threads, str(path))
    deadline = time.monotonic() + wait_s
    while True:
        actors = status()
        for actor in actors.values():
            if actor.pop("applied", None) != snapshot.digest:
                actor["problem"] = actor["problem"] or "it has yet to take up the config"
        if time.monotonic() > deadline or not any(actor["problem"] for actor in actors.values()):
            return actors
        time.sleep(0.5)


def status() -> Actors:
    names = sorted(ray.util.list_named_actors(), key=lambda name: (len(name), name))
    return {name: found or {"problem": UNPLACED} for name, found in _call("describe", names, ANSWER_WITHIN_S).items()}


def down(site: HeadConfig) -> int:
    _stop(running := set(ray.util.list_named_actors()))
    snapshot_path(site.data_dir).unlink(missing_ok=True)
    return len(running)


def _stop(names: set[str]) -> None:
    _call("stop", sorted(names), 25)
    for name in names:
        ray.kill(ray.get_actor(name), no_restart=True)
    while names & set(ray.util.list_named_actors()):
        time.sleep(0.1)


def _call(method: str, names: list[str], seconds: float) -> dict[str, Any]:
    """None from those that do not answer."""
    calls = {name: getattr(ray.get_actor(name), method).remote() for name in names}
    answers, deadline = dict.fromkeys(names), time.monotonic() + seconds
    for name, call in calls.items():
        with contextlib.suppress(RayError):
            answers[name] = ray.get(call, timeout=max(deadline - time.monotonic(), 0.01))
    return answers
