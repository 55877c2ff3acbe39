"""Answering a Basic (RFC 7617) or Digest (RFC 7616) challenge. RTSP and HTTP use the same ones."""

import hashlib
import re
import secrets
from base64 import b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ingest.address import Login
from ingest.errors import Fault, SourceError

HASHES = {"MD5": "md5", "SHA-256": "sha256", "SHA256": "sha256", "SHA-512-256": "sha512_256"}
# A parameter with its value, or else a scheme's name. One header may hold several challenges.
PARAMETER_OR_SCHEME = re.compile(r'([\w-]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?')


@dataclass(slots=True)
class Challenge:
    """Header text is Latin-1, so that a camera's bytes are hashed as it sent them."""

    scheme: str
    parameters: dict[str, str] = field(default_factory=dict)
    uses: int = 0

    @property
    def stale(self) -> bool:
        """The login was right, and only the nonce was too old."""
        return self.parameters.get("stale", "").lower() == "true"

    @property
    def algorithm(self) -> str:
        return self.parameters.get("algorithm", "MD5").upper()

    def authorization(self, login: Login, method: str, uri: str) -> str:
        if self.scheme == "basic":
            return "Basic " + b64encode(f"{login.username}:{login.password}".encode()).decode()
        self.uses += 1
        username, password = (text.encode().decode("latin-1") for text in (login.username, login.password))
        realm, nonce = self.parameters.get("realm", ""), self.parameters.get("nonce", "")
        count, own_nonce = f"{self.uses:08x}", secrets.token_hex(8)
        secret, request = self._hash(username, realm, password), self._hash(method, uri)
        if self.algorithm.endswith("-SESS"):
            secret = self._hash(secret, nonce, own_nonce)
        quoted = {"username": username, "realm": realm, "nonce": nonce, "uri": uri}
        bare = {"algorithm": self.parameters["algorithm"]} if "algorithm" in self.parameters else {}
        if "auth" in re.split(r"[\s,]+", self.parameters.get("qop", "")):
            quoted["response"] = self._hash(secret, nonce, count, own_nonce, "auth", request)
            quoted["cnonce"] = own_nonce
            bare |= {"qop": "auth", "nc": count}
        else:
            quoted["response"] = self._hash(secret, nonce, request)
        if "opaque" in self.parameters:
            quoted["opaque"] = self.parameters["opaque"]
        fields = {name: _quoted(value) for name, value in quoted.items()} | bare
        return "Digest " + ", ".join(f"{name}={value}" for name, value in fields.items())

    def _hash(self, *parts: str) -> str:
        name = HASHES[self.algorithm.removesuffix("-SESS")]
        return hashlib.new(name, ":".join(parts).encode("latin-1")).hexdigest()


def best_challenge(headers: Iterable[str]) -> Challenge | None:
    """The first Digest that we can answer, as the camera lists its preferred one first, or else Basic."""
    offers = [challenge for header in headers for challenge in challenges(header)]
    digests = [each for each in offers if each.scheme == "digest" and each.algorithm.removesuffix("-SESS") in HASHES]
    usable = digests or [each for each in offers if each.scheme == "basic"]
    if offers and not usable:
        names = ", ".join(f"Digest {each.algorithm}" if each.scheme == "digest" else each.scheme for each in offers)
        advice = "turn on Digest with MD5 or SHA-256 in its security settings"
        raise SourceError(Fault.LOGIN, f"no login was sent: the camera offers only {names[:80]!r}; {advice}")
    return usable[0] if usable else None


def challenges(header: str) -> Iterator[Challenge]:
    challenge = None
    for match in PARAMETER_OR_SCHEME.finditer(header):
        name, quoted, bare = match.groups()
        if quoted is None and bare is None:
            if challenge:
                yield challenge
            challenge = Challenge(name.lower())
        elif challenge:
            challenge.parameters[name.lower()] = bare if quoted is None else re.sub(r"\\(.)", r"\1", quoted)
    if challenge:
        yield challenge


def _quoted(text: str) -> str:
    return '"' + re.sub(r'(["\\])', r"\\\1", re.sub(r"[\r\n]", "", text)) + '"'
