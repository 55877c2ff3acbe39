"""Running Ray on one machine, with the settings that a monitor needs."""

import contextlib
import logging
import os
import secrets
import signal
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

from filelock import FileLock, Timeout

from counting.cores import usable_cores
from counting.errors import InputError
from counting.files import write_atomically
from crowdgauge.config.site import HeadConfig
from crowdgauge.config.values import Endpoint
from crowdgauge.store.connection import own_address_toward
from crowdgauge.watchdog import notify_systemd

log = logging.getLogger(__name__)

ALWAYS = {"RAY_AUTH_MODE": "token", "RAY_USAGE_STATS_ENABLED": "0"}
UNLESS_SET = {
    "RAY_gcs_rpc_server_reconnect_timeout_s": str(30 * 86400),  # workers count on, however long the head is away
    "RAY_health_check_period_ms": "2000",  # with five failures, a machine that is cut off is given up in 30 s
    "RAY_health_check_timeout_ms": "4000",
    "RAY_memory_monitor_refresh_ms": "0",  # or Ray kills a monitor when another program fills the memory
    "RAY_worker_oom_score_adjustment": "0",  # or the kernel does
    "RAY_worker_niceness": "0",  # at Ray's 15, any other program starves the cameras
    "RAY_enable_metrics_collection": "0",
}
OBJECT_STORE_BYTES = 100 * 2**20  # no frame passes through it
START_WITHIN_S = 90


def configure_ray(head: Endpoint, make_token: bool = False) -> None:
    """Before Ray is imported or started, since it reads all this once."""
    os.environ.update(UNLESS_SET | dict(os.environ) | ALWAYS)
    if socket.gethostbyname(head.host).startswith("127."):
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system, this keeps Ray on loopback
    token = Path(os.environ.get("RAY_AUTH_TOKEN_PATH") or Path.home() / ".ray/auth_token")
    if not os.environ.get("RAY_AUTH_TOKEN") and not token.exists():
        if not make_token:
            raise InputError(f"there is no Ray token: copy {token} from the head, or set RAY_AUTH_TOKEN")
        write_atomically(token, secrets.token_hex(32).encode())


def run_head(site: HeadConfig, cpus: int | None, stop: threading.Event) -> None:
    """Its records are on disk, so that a restart finds the actors where they were."""
    head, folder = site.cluster.head, site.data_dir.absolute() / "cluster"
    if not is_here(head):
        raise InputError(f"cluster.head: {head.host} is not an address of this machine")
    configure_ray(head, make_token=True)
    site.data_dir.mkdir(0o700, parents=True, exist_ok=True)
    os.environ.update(RAY_gcs_storage="rocksdb", RAY_gcs_storage_path=str(folder / "ray"))
    try:
        with FileLock(folder / "head.lock", timeout=1):
            _keep_running(["--head", f"--port={head.port}", "--include-dashboard=false"], head, cpus, stop)
    except Timeout:
        raise InputError("this site's head is running already") from None


def run_node(head: Endpoint, cpus: int | None, stop: threading.Event) -> None:
    configure_ray(head)
    _keep_running([f"--address={head}"], head, cpus, stop)


def start_head_in_background(site: HeadConfig, config: Path) -> None:
    site.data_dir.mkdir(0o700, parents=True, exist_ok=True)
    (folder := site.data_dir / "cluster").mkdir(exist_ok=True)
    with (folder / "head.log").open("a") as output:
        command = [sys.executable, "-P", "-m", "crowdgauge", "cluster", "head", str(config.absolute())]
        head = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True)
    write_atomically(folder / "head.pid", str(head.pid).encode())
    deadline = time.monotonic() + START_WITHIN_S
    while not answers(site.cluster.head):
        if head.poll() is not None or time.monotonic() > deadline:
            head.terminate()
            raise InputError(f"Ray did not start; see {folder / 'head.log'}")
        time.sleep(0.3)


def stop_background_head(site: HeadConfig) -> None:
    """Only one that `up` started."""
    folder = site.data_dir / "cluster"
    with contextlib.suppress(OSError, ValueError):
        pid = int((folder / "head.pid").read_text())
        (folder / "head.pid").unlink()
        if b"\0cluster\0head\0" in Path(f"/proc/{pid}/cmdline").read_bytes():
            os.kill(pid, signal.SIGTERM)
            FileLock(folder / "head.lock", timeout=30).acquire().lock.release()


def answers(head: Endpoint) -> bool:
    with contextlib.suppress(OSError), socket.create_connection(head, timeout=3):
        return True
    return False


def is_here(head: Endpoint) -> bool:
    with contextlib.suppress(OSError), socket.create_server((head.host, 0)):
        return True
    return False


def _keep_running(role: list[str], head: Endpoint, cpus: int | None, stop: threading.Event) -> None:
    """Ray ends a node that it once took for dead, so one that was cut off must join afresh."""
    while not stop.is_set():
        notify_systemd()  # its workers have watchdogs of their own, and Ray starts them again
        if "--head" in role or answers(head):
            options = [
                f"--node-ip-address={own_address_toward(head.host)}",
                f"--num-cpus={usable_cores() if cpus is None else cpus}",
            ]
            options += [f"--object-store-memory={OBJECT_STORE_BYTES}", "--disable-usage-stats", "--block"]
            command = [sys.executable, "-P", "-m", "ray.scripts.scripts", "start", *role, *options]
            with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=2) as ray:
                while ray.poll() is None:
                    notify_systemd()
                    if stop.wait(0.5):
                        ray.terminate()
                        return
            log.warning("Ray has stopped on this machine; starting it again")
        stop.wait(1)
