"""A camera's address, with its secrets kept out of everything that can be printed."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

DEFAULT_PORTS = {"rtsp": 554, "rtsps": 322, "http": 80, "https": 443}
SCHEMES = tuple(DEFAULT_PORTS)
HOST = re.compile(r"(?P<host>\d{1,3}(\.\d{1,3}){3}|[\w.-]*[a-zA-Z][\w.-]*|\[[\da-fA-F:]+\])(:(?P<port>\d{1,5}))?")
USE_KEYS = "give the login as username and password, which take any character"


@dataclass(frozen=True, slots=True)
class Login:
    username: str = field(repr=False)
    password: str = field(repr=False)


class Origin(NamedTuple):
    """Where a URL's connection goes."""

    host: str
    port: int
    tls: bool

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"

    @classmethod
    def of(cls, url: str) -> Origin:
        parts = urlsplit(url)
        return cls(parts.hostname or "", parts.port or DEFAULT_PORTS[parts.scheme], parts.scheme in ("rtsps", "https"))


@dataclass(frozen=True, slots=True)
class Address:
    scheme: str  # one of SCHEMES, or "file"
    shown: str  # no login, path or query: cameras take passwords in all three
    secret_url: str = field(repr=False)
    path_as_typed: str = field(default="", repr=False)  # with the query, and with any {password} left as it is
    login: Login | None = None

    def __str__(self) -> str:
        return self.shown

    @property
    def origin(self) -> Origin:
        return Origin.of(self.shown)

    @classmethod
    def of_file(cls, path: Path) -> Address:
        return cls("file", str(path), f"file:{path}")


def parse_address(url: str, username: str | None = None, password: str | None = None, folder: Path = Path()) -> Address:
    """Raises a ValueError that does not repeat the URL.

    A login goes where the URL says `{username}` and `{password}`, or else before the host.
    """
    url = url.strip()
    scheme, separator, rest = url.partition("://")
    if not separator or scheme.lower() == "file":
        path = folder / Path(unquote(rest) if separator else url).expanduser()
        if not path.exists() and re.search(r"[@?=]|^\w+:/|^\d+(\.\d+){3}\b", url):
            raise ValueError("not a file, and not a URL: start it with rtsp:// or http://")
        return Address.of_file(path)
    if scheme.lower() not in SCHEMES:
        raise ValueError(f"the URL must start with one of {', '.join(f'{name}://' for name in SCHEMES)}")

    authority, tail = re.split(r"(?=[/?#])|$", rest, maxsplit=1)
    if "@" in tail or "#" in tail:
        raise ValueError(f'the URL is ambiguous: it has a "#", or an "@" after the host; {USE_KEYS}')
    login, _, host = authority.rpartition("@")
    if not _is_host(host):
        raise ValueError("the URL has no valid host and port")
    if re.search(r"%(?![0-9a-fA-F]{2})", login):
        raise ValueError(f'the URL is ambiguous: its login has a bare "%"; {USE_KEYS}')

    own_name, colon, own_password = login.partition(":")
    given = Login(unquote(own_name) or username or "", unquote(own_password) if colon else password or "")
    name, secret = quote(given.username, safe=""), quote(given.password, safe="")
    typed = tail = _printable(tail)
    if "{password}" in tail:
        if not secret:
            raise ValueError("the URL says {password}, but no password is given")
        login, tail = "", tail.replace("{username}", name).replace("{password}", secret)
    elif secret and not name:
        raise ValueError("there is a password, but no username")
    else:
        login = f"{name}:{secret}@" if name else ""
    scheme = scheme.lower()
    return Address(
        scheme, f"{scheme}://{host}", f"{scheme}://{login}{host}{tail}", typed, given if name or secret else None
    )


def request_url(url: str) -> str:
    """The URL as a request names it, with no login before the host and no fragment."""
    return _printable(re.sub(r"^(\w+://)[^/?#]*@", r"\1", url).partition("#")[0])


def _printable(url: str) -> str:
    """Spaces, line breaks and non-ASCII characters are percent-encoded."""
    return quote(url, safe="".join(map(chr, range(0x21, 0x7F))))


def _is_host(host: str) -> bool:
    try:
        parts = urlsplit(f"//{host}")
        return bool(parts.hostname) and parts.port != 0 and not re.search(r"\s", host)
    except ValueError:
        return False
