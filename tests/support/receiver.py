"""A webhook on loopback."""

import time

from tests.dashboards.json_server import JsonServer


class Webhook(JsonServer):
    """It answers with `status` after `delay_s`. Only what it answered with 2xx is in `taken`."""

    def __init__(self, status=200, delay_s=0):
        super().__init__(self._answer)
        self.status, self.delay_s = status, delay_s
        self.taken, self.attempts = [], []

    def _answer(self, _method, _path, headers, body):
        status, message = self.status, body | {"arrived": time.time(), "headers": dict(headers)}
        self.attempts.append(message)
        time.sleep(self.delay_s)
        if status < 300:
            self.taken.append(message)
        return status, {}

    def levels(self):
        """Of the crowd alerts that it took."""
        return [each["level"] for each in self.taken if each["kind"] == "change" and each["zone"] and not each["drill"]]
