"""Messages as HTTP posts."""

import base64
import http.client
import json
from contextlib import closing
from importlib.metadata import version
from urllib.parse import unquote, urlsplit

from crowdgauge.config.destinations import Webhook
from crowdgauge.notifications.channel import Answer, Message, Outcome
from crowdgauge.notifications.reports import ReportMessage

CONNECT_WITHIN_S, ANSWER_WITHIN_S = 5, 30


class WebhookChannel:
    """With `http.client`, which follows no redirect and takes no proxy, so it reaches only the address given."""

    def __init__(self, webhook: Webhook) -> None:
        self._url = url = urlsplit(webhook.url.get_secret_value())
        self._headers = {"Content-Type": "application/json", "User-Agent": f"crowdgauge/{version('crowdgauge')}"}
        if webhook.token:
            self._headers["Authorization"] = f"Bearer {webhook.token.get_secret_value()}"
        elif url.username:
            login = unquote(f"{url.username}:{url.password or ''}")
            self._headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"

    def send(self, message: Message | ReportMessage) -> Answer:
        url, failure = self._url, Outcome.UNREACHABLE
        kind = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        target = (url.path or "/") + (f"?{url.query}" if url.query else "")
        try:
            with closing(kind(url.hostname or "", url.port, timeout=CONNECT_WITHIN_S)) as connection:
                headers = self._headers | {"Idempotency-Key": message.id}
                connection.request("POST", target, json.dumps(message.to_json()), headers)
                failure = Outcome.REFUSED
                connection.sock.settimeout(ANSWER_WITHIN_S)
                status = connection.getresponse().status
        except (OSError, http.client.HTTPException, ValueError) as error:
            if failure is Outcome.REFUSED and isinstance(error, TimeoutError):
                return Answer(Outcome.UNANSWERED, f"no answer within {ANSWER_WITHIN_S} s")
            # The error's own text may hold the URL, which is often the secret.
            return Answer(failure, getattr(error, "strerror", None) or type(error).__name__)
        return Answer(Outcome.TAKEN if 200 <= status < 300 else Outcome.REFUSED, f"HTTP {status}")

    def close(self) -> None:
        pass
