"""Remote calls to whichever worker watches a camera, through Redis's channels, which store nothing."""

import json
import time
import uuid
from collections.abc import Callable, Mapping
from typing import Any

from redis import Redis, RedisError
from redis.client import PubSub

from crowdgauge.store import keys

ANSWER_WITHIN_S = 2

Request = Mapping[str, Any]


def call(redis: Redis, request: Request) -> bytes | None:
    with redis.pubsub() as replies:
        replies.subscribe(channel := f"{_channel(redis)}:{uuid.uuid4().hex}")
        replies.get_message(timeout=ANSWER_WITHIN_S)  # the subscription's receipt
        if not redis.publish(_channel(redis), json.dumps({"v": 1, "reply_to": channel, **request})):
            return None
        reply = replies.get_message(timeout=ANSWER_WITHIN_S)
        return reply["data"] if reply else None


class RpcServer:
    def __init__(self, redis: Redis, answer: Callable[[Request], bytes | None]) -> None:
        """`answer` gives None to a request that is another worker's."""
        self._redis, self._answer = redis, answer
        self._subscription: PubSub | None = None
        self._heard_at = 0.0

    def listen(self, seconds: float) -> None:
        """Waits this long for a request, and answers it."""
        try:
            if not self._subscription:
                self._subscription, self._heard_at = self._redis.pubsub(), time.monotonic()
                self._subscription.subscribe(_channel(self._redis))
            if message := self._subscription.get_message(timeout=seconds):
                self._heard_at = time.monotonic()
                request = json.loads(message["data"]) if message["type"] == "message" else None
                if request and (answer := self._answer(request)) is not None:
                    self._redis.publish(request["reply_to"], answer)
            elif time.monotonic() - self._heard_at > 10:
                raise TimeoutError  # a connection that was cut says nothing
            elif time.monotonic() - self._heard_at > 5:
                self._subscription.ping()
        except RedisError, TimeoutError:
            self.close()
            time.sleep(seconds)

    def close(self) -> None:
        if self._subscription:
            self._subscription.close()
        self._subscription = None


def _channel(redis: Redis) -> str:
    """Channels are shared by all of a server's databases, and so by its sites."""
    return f"{keys.RPC}:{redis.get_connection_kwargs().get('db', 0)}"
