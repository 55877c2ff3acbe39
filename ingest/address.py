"""A camera's address, with its secrets kept out of everything that can be printed."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

SCHEMES = ("rtsp", "rtsps", "http", "https")
LONGEST_LOGIN = 126  # FFmpeg cuts the encoded user name and password here
USE_KEYS = "give the login as username and password, which take any character"


@dataclass(frozen=True, slots=True)
class Address:
    scheme: str  # one of SCHEMES, or "file"
    shown: str  # no login, path or query: cameras take passwords in all three
    secret_url: str = field(repr=False)
    path_as_typed: str = field(default="", repr=False)  # with the query, and with any {password} left as it is

    def __str__(self) -> str:
        return self.shown

    @classmethod
    def of_file(cls, path: Path) -> "Address":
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
    name = quote(unquote(own_name) or username or "", safe="")
    secret = quote(unquote(own_password) if colon else password or "", safe="")
    typed = tail = quote(tail, safe="".join(map(chr, range(0x21, 0x7F))))  # spaces, line breaks and non-ASCII
    if "{password}" in tail:
        if not secret:
            raise ValueError("the URL says {password}, but no password is given")
        login, tail = "", tail.replace("{username}", name).replace("{password}", secret)
    elif secret and not name:
        raise ValueError("there is a password, but no username")
    else:
        login = f"{name}:{secret}@" if name else ""
    if len(login) > LONGEST_LOGIN:
        raise ValueError(f"the username and password are too long: {LONGEST_LOGIN} bytes fit, once percent-encoded")
    return Address(scheme.lower(), f"{scheme.lower()}://{host}", f"{scheme.lower()}://{login}{host}{tail}", typed)


def _is_host(host: str) -> bool:
    try:
        parts = urlsplit(f"//{host}")
        return bool(parts.hostname) and parts.port != 0 and not re.search(r"\s", host)
    except ValueError:
        return False
