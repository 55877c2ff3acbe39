"""Where a site's servers are, which is all that the generated files need to know about it."""

import re
from dataclasses import dataclass

HOST = r"(?:[\w.-]+|\[[\da-fA-F:]+\])"


class SetupError(ValueError):
    """Something that the user can put right. Its text holds no secret."""


@dataclass(frozen=True, slots=True)
class Addresses:
    console_url: str = "http://127.0.0.1:8470"  # as people reach it
    workers: tuple[str, ...] = ("127.0.0.1:8470",)  # as Prometheus reaches them
    alertmanager: str = "127.0.0.1:9093"
    prometheus_url: str = "http://127.0.0.1:9090"  # as Grafana reaches it
    discovery_url: str | None = None  # a console that lists the workers, instead of `workers`


def plain_url(name: str, url: str) -> str:
    """One that can stand in a Go template, a Grafana link and a provisioning file without being read as code."""
    match = re.fullmatch(rf"https?://{HOST}(?::(\d{{1,5}}))?(?:/[\w./~%-]*)?", url, re.ASCII)
    if not match or not 0 < int(match[1] or 80) < 65536:
        raise SetupError(f"{name}: expected a URL such as https://host:port/path, with no login, query or fragment")
    return url.rstrip("/")


def host_and_port(name: str, text: str) -> str:
    match = re.fullmatch(rf"{HOST}:(\d{{1,5}})", text, re.ASCII)
    if not match or not 0 < int(match[1]) < 65536:
        raise SetupError(f"{name}: expected HOST:PORT, such as 127.0.0.1:8470")
    return text
