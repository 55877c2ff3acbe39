"""A site's Redis: the configured one, or else the embedded one."""

import contextlib
import socket
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Protocol

from pydantic import SecretStr
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from counting.errors import InputError
from crowdgauge.store.embedded import EmbeddedServer

TIMEOUT_S = 2
START_TIMEOUT_S = 5


class RedisSettings(Protocol):
    @property
    def redis(self) -> SecretStr | None: ...

    @property
    def data_dir(self) -> Path: ...


class Connection:
    def __init__(self, site: RedisSettings) -> None:
        # No retries: the client cannot know whether a write arrived.
        options = {"socket_timeout": TIMEOUT_S, "retry": Retry(NoBackoff(), 0), "protocol": 2}
        self.embedded = None if site.redis else EmbeddedServer(site.data_dir)
        if self.embedded:
            self.redis = Redis(unix_socket_path=str(self.embedded.socket), **options)  # type: ignore[arg-type]
            return
        assert site.redis
        try:
            self.redis = Redis.from_url(site.redis.get_secret_value(), socket_connect_timeout=TIMEOUT_S, **options)
            # The URL's options win over ours, and one that other programs share may ask for text.
            self.redis.get_connection_kwargs().update(decode_responses=False)
        except ValueError, TypeError:
            raise InputError("redis: the URL has an option that cannot be read") from None

    def revive(self) -> None:
        """Start the embedded server if it is not running, and wait until it answers."""
        if not self.embedded:
            return
        self.embedded.ensure_running()
        deadline = time.monotonic() + START_TIMEOUT_S
        while time.monotonic() < deadline:
            with contextlib.suppress(RedisError):
                self.redis.ping()
                return
            time.sleep(0.05)
        raise OSError(f"the embedded server does not answer; see {self.embedded.folder / 'redis.log'}")

    def as_others_reach(self, listening_on: str) -> str:
        """For a server on every interface, the address by which this machine reaches Redis."""
        if listening_on not in ("0.0.0.0", "::"):
            return listening_on
        host = self.redis.get_connection_kwargs().get("host")
        return own_address_toward(host) if host else "127.0.0.1"

    def close(self) -> None:
        if self.embedded and self.embedded.leave():
            with contextlib.suppress(RedisError):
                self.redis.shutdown()
        self.redis.close()


def own_address_toward(host: str) -> str:
    """Asks the routing table; no packet is sent."""
    family, *_, address = socket.getaddrinfo(host, 1, type=socket.SOCK_DGRAM)[0]
    with socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.connect(address)
        return str(probe.getsockname()[0])


@contextlib.contextmanager
def visit(site: RedisSettings) -> Iterator[Redis]:
    """The Redis of a site that should be running already."""
    connection = Connection(site)
    try:
        yield connection.redis
    except RedisError as error:
        raise InputError(
            "crowdgauge is not running with this config" if connection.embedded else f"cannot use Redis: {error}"
        ) from error
    finally:
        connection.close()
