"""A camera's side of Basic and Digest logins, written apart from the product's."""

import hashlib
import re
import threading
from base64 import b64encode

USER, PASSWORD = "viewer", "pä55:w/rd"


class Guard:
    """`offers` are "Basic" or Digest algorithms, in the order of their headers."""

    def __init__(self, *offers, qop=True, one_header=False):
        self.offers, self.nonce, self.qop, self.one_header = offers, "n0nce", qop, one_header
        self.sent, self.bad, self._lock = [], 0, threading.Lock()

    def challenges(self):
        qop = ', qop="auth"' if self.qop else ""
        digest = f'Digest realm="a, camera", nonce="{self.nonce}"{qop}, algorithm='
        offers = ['Basic realm="camera"' if offer == "Basic" else digest + offer for offer in self.offers]
        return [("WWW-Authenticate", offer) for offer in ([", ".join(offers)] if self.one_header else offers)]

    def admits(self, method, uri, authorization):
        if authorization is None:
            return not self.offers
        right = self._is_right(method, uri, authorization)
        with self._lock:
            self.sent.append(authorization)
            self.bad += not right
        return right

    def _is_right(self, method, uri, authorization):
        if authorization.startswith("Basic"):
            return "Basic" in self.offers and authorization[6:] == b64encode(f"{USER}:{PASSWORD}".encode()).decode()
        got = {name: value.strip('"') for name, value in re.findall(r'(\w+)=("[^"]*"|[^, ]*)', authorization)}
        algorithm = got.get("algorithm", "MD5")
        name = algorithm.removesuffix("-sess").lower().replace("-", "", 1).replace("-", "_")

        def digest(*parts):
            return hashlib.new(name, ":".join(parts).encode()).hexdigest()

        secret = digest(USER, "a, camera", PASSWORD)
        if algorithm.endswith("-sess"):
            secret = digest(secret, self.nonce, got["cnonce"])
        middle = [got["nc"], got["cnonce"], "auth"] if self.qop else []
        return algorithm in self.offers and got["response"] == digest(secret, self.nonce, *middle, digest(method, uri))
