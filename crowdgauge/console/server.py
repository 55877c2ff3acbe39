"""Running a monitor and its web server until a signal says to stop."""

import logging
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn

from counting.errors import InputError
from crowdgauge.config.values import Endpoint
from crowdgauge.console.app import build_app
from crowdgauge.console.watching import Truth
from crowdgauge.monitor.service import Monitor

log = logging.getLogger(__name__)


def bind(endpoint: Endpoint) -> socket.socket:
    try:
        return socket.create_server(endpoint, family=socket.AF_INET6 if ":" in endpoint.host else socket.AF_INET)
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0]
        raise InputError(f'cannot listen on {endpoint}: {cause}; choose another with "listen" or --listen') from error


def stop_on_signals() -> threading.Event:
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        # From a new thread: a handler that ran while the main thread held the event's lock would wait for ever.
        signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    return stop


@contextmanager
def serving(monitor: Monitor, listener: socket.socket, truth: Truth | None = None) -> Iterator[None]:
    config = uvicorn.Config(
        build_app(monitor, truth), log_config=None, access_log=False, lifespan="off", proxy_headers=False
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), name="web", daemon=True)
    with monitor:
        thread.start()
        log.info("console and /metrics at %s", monitor.worker.site.console_url)
        try:
            yield
        finally:
            server.should_exit = True
            thread.join(2)
