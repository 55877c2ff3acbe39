"""A site's Redis: the configured one, or else the embedded one."""

import contextlib
import time
from collections.abc import Iterator

from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from counting.errors import InputError
from crowdgauge.config.site import Site
from crowdgauge.store.embedded import EmbeddedServer

TIMEOUT_S = 2
START_TIMEOUT_S = 5


class Connection:
    def __init__(self, site: Site) -> None:
        # No retries: the client cannot know whether a write arrived.
        options = {"socket_timeout": TIMEOUT_S, "retry": Retry(NoBackoff(), 0), "protocol": 2}
        self.embedded = None if site.redis else EmbeddedServer(site.data_dir)
        if self.embedded:
            self.redis = Redis(unix_socket_path=str(self.embedded.socket), **options)  # type: ignore[arg-type]
            return
        assert site.redis
        try:
            self.redis = Redis.from_url(site.redis.get_secret_value(), socket_connect_timeout=TIMEOUT_S, **options)
        except (ValueError, TypeError):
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

    def close(self) -> None:
        if self.embedded and self.embedded.leave():
            with contextlib.suppress(RedisError):
                self.redis.shutdown()
        self.redis.close()


@contextlib.contextmanager
def visit(site: Site) -> Iterator[Redis]:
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
