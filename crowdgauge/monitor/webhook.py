"""Alert events as HTTP posts, in order, until each is taken."""

import base64
import http.client
import json
import logging
import threading
from contextlib import closing
from urllib.parse import quote, unquote, urlsplit

from crowdgauge.config.site import Webhook
from crowdgauge.store.ledger import WEBHOOK, Event, Ledger, describe

log = logging.getLogger(__name__)

TIMEOUT_S = 5
LONGEST_RETRY_S = 15
NEVER_ACCEPTABLE = (400, 413, 422)  # about this event, which must not hold up the next


class WebhookSender:
    def __init__(self, webhook: Webhook, console_url: str, ledger: Ledger) -> None:
        self._webhook, self._console_url, self._ledger = webhook, console_url, ledger
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="webhook", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        self._ledger.news[WEBHOOK].set()
        self._thread.join(1)

    def _run(self) -> None:
        news, retry_s = self._ledger.news[WEBHOOK], 0.0
        while not self._stopping.wait(retry_s):
            news.clear()
            self._ledger.save()
            if not (pending := self._ledger.pending(WEBHOOK)):
                news.wait()
            elif failure := self._deliver(pending[0]):
                if not retry_s:
                    log.warning("the webhook failed (%s); trying again until it works", failure)
                retry_s = min(2 * retry_s or 0.5, LONGEST_RETRY_S)
            else:
                self._ledger.delivered(WEBHOOK, pending[:1])
                retry_s = 0

    def _deliver(self, event: Event) -> str | None:
        try:
            status = self._post(event)
        except (OSError, http.client.HTTPException, ValueError) as error:
            return type(error).__name__  # the text may hold the URL, which is often the secret
        if status in NEVER_ACCEPTABLE:
            log.error("the webhook rejected event %s with HTTP %d", event["id"], status)
            self._ledger.dropped[WEBHOOK] += 1
        return None if status < 300 or status in NEVER_ACCEPTABLE else f"HTTP {status}"

    def _post(self, event: Event) -> int:
        """With `http.client`, which follows no redirect to an address that the user did not give."""
        url = urlsplit(self._webhook.url.get_secret_value())
        link = f"{self._console_url}/" + ("" if event["drill"] else f"#/camera/{quote(event['camera'], safe='')}")
        headers = {"Content-Type": "application/json", "Idempotency-Key": event["id"]}
        if self._webhook.token:
            headers["Authorization"] = f"Bearer {self._webhook.token.get_secret_value()}"
        elif url.username:
            login = unquote(f"{url.username}:{url.password or ''}")
            headers["Authorization"] = f"Basic {base64.b64encode(login.encode()).decode()}"
        kind = http.client.HTTPSConnection if url.scheme == "https" else http.client.HTTPConnection
        with closing(kind(url.hostname or "", url.port, timeout=TIMEOUT_S)) as connection:
            body = json.dumps(event | {"text": f"{describe(event)} {link}", "link": link})
            connection.request("POST", (url.path or "/") + (f"?{url.query}" if url.query else ""), body, headers)
            return connection.getresponse().status
