"""Asking whichever worker watches a camera, through Redis's channels, which store nothing."""

import json
import time
import uuid
from collections.abc import Callable, Mapping
from typing import Any

from redis import Redis, RedisError
from redis.client import PubSub

from crowdgauge.store import keys

ANSWER_WITHIN_S = 2

Question = Mapping[str, Any]


def ask(redis: Redis, question: Question) -> bytes | None:
    with redis.pubsub() as replies:
        replies.subscribe(channel := f"{_channel(redis)}:{uuid.uuid4().hex}")
        replies.get_message(timeout=ANSWER_WITHIN_S)  # the subscription's receipt
        if not redis.publish(_channel(redis), json.dumps({"v": 1, "reply_to": channel, **question})):
            return None
        reply = replies.get_message(timeout=ANSWER_WITHIN_S)
        return reply["data"] if reply else None


class Listener:
    def __init__(self, redis: Redis, answer: Callable[[Question], bytes | None]) -> None:
        """`answer` gives None to a question that is another worker's."""
        self._redis, self._answer = redis, answer
        self._questions: PubSub | None = None
        self._heard = 0.0

    def listen(self, seconds: float) -> None:
        """Waits this long for a question, and answers it."""
        try:
            if not self._questions:
                self._questions, self._heard = self._redis.pubsub(), time.monotonic()
                self._questions.subscribe(_channel(self._redis))
            if message := self._questions.get_message(timeout=seconds):
                self._heard = time.monotonic()
                question = json.loads(message["data"]) if message["type"] == "message" else None
                if question and (answer := self._answer(question)) is not None:
                    self._redis.publish(question["reply_to"], answer)
            elif time.monotonic() - self._heard > 10:
                raise TimeoutError  # a connection that was cut says nothing
            elif time.monotonic() - self._heard > 5:
                self._questions.ping()
        except (RedisError, TimeoutError):
            self.close()
            time.sleep(seconds)

    def close(self) -> None:
        if self._questions:
            self._questions.close()
        self._questions = None


def _channel(redis: Redis) -> str:
    """Channels are shared by all of a server's databases, and so by its sites."""
    return f"{keys.QUESTIONS}:{redis.get_connection_kwargs().get('db', 0)}"
