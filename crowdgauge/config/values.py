"""The small kinds of value in a config."""

import re
from typing import Annotated, Any, NamedTuple
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr
from pydantic_core import PydanticCustomError

from counting.geometry import polygons

INVISIBLE_IN_WORDS = "\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{IDEOGRAPHIC SPACE}\N{ZWNJ}\N{ZWJ}"
AS_SPACES = dict.fromkeys(map(ord, INVISIBLE_IN_WORDS), " ")
SECONDS_PER = {"ms": 0.001, "s": 1, "sec": 1, "": 1, "m": 60, "min": 60, "h": 3600, "d": 86400}
SECONDS_PER |= {"second": 1, "minute": 60, "hour": 3600, "day": 86400}
MAX_CORNERS = 200


class Endpoint(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def problem(message: str, *within: str | int) -> PydanticCustomError:
    """An error about something inside the model that is being checked."""
    return PydanticCustomError("config", "{message}", {"message": message, "within": within})


def parse_endpoint(text: object) -> Endpoint:
    if isinstance(text, Endpoint):
        return text
    match = re.fullmatch(r"(?:\[([\da-fA-F:]+)\]:|([\w.-]+):)?(\d{1,5})", str(text))
    if not match or int(match[3]) > 65535:
        raise ValueError("expected an address and port, such as 127.0.0.1:8470")
    return Endpoint(match[1] or match[2] or "127.0.0.1", int(match[3]))


def check_url(text: str, *schemes: str) -> None:
    try:
        parts = urlsplit(text)
        reachable = parts.scheme == "unix" or (parts.hostname and parts.port != 0)
        misread_login = "@" in parts.path[:1] + parts.query
        if parts.scheme in schemes and reachable and not re.search(r"[\s#]", text) and not misread_login:
            return
    except ValueError:  # whose text may hold a part of the password
        pass
    raise ValueError(
        f"expected a URL that starts with {schemes[0]}://, with any symbols in its password percent-encoded"
    )


def url_of(*schemes: str) -> AfterValidator:
    def check(url: SecretStr | str) -> SecretStr | str:
        check_url(url.get_secret_value() if isinstance(url, SecretStr) else url, *schemes)
        return url

    return AfterValidator(check)


def as_list(given: object) -> list[Any]:
    """One value may be written without the brackets."""
    if given is None:
        return []
    return list(given) if isinstance(given, list | tuple) else [given]


def _seconds(text: object) -> float:
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?([a-z]*)", str(text).strip())
    if not match or not (unit := SECONDS_PER.get(match[2]) or SECONDS_PER.get(match[2].removesuffix("s"))):
        raise ValueError("expected a duration, such as 30s, 2m, 1h or 7d")
    return float(match[1]) * unit


def _name(name: str) -> str:
    visible = name.translate(AS_SPACES)
    if not visible.strip() or len(name) > 100 or not visible.isprintable() or "`" in name:  # dashboards quote with it
        raise ValueError("a name has 1 to 100 printable characters, and no backtick")
    return name


def _in_picture(coordinate: float) -> float:
    if not 0 <= coordinate <= 1:
        raise ValueError("picture coordinates run from 0 to 1: divide pixels by the width or the height")
    return coordinate


def _outline(corners: polygons.Polygon) -> polygons.Polygon:
    if not 3 <= len(corners) <= MAX_CORNERS:
        raise ValueError(f"an outline has 3 to {MAX_CORNERS} corners")
    if polygons.crosses_itself(corners):
        raise ValueError("the outline crosses itself: list its corners in order, around the edge")
    if polygons.area(corners) < 1e-6:
        raise ValueError("the outline encloses nothing")
    return corners


Name = Annotated[str, AfterValidator(_name)]
LongSeconds = Annotated[float, BeforeValidator(_seconds)]
Seconds = Annotated[LongSeconds, Field(le=86400)]
Listen = Annotated[Endpoint, BeforeValidator(parse_endpoint)]
Relative = Annotated[float, AfterValidator(_in_picture)]
Metres = Annotated[float, Field(ge=-1e7, le=1e7)]
PictureOutline = Annotated[tuple[tuple[Relative, Relative], ...], AfterValidator(_outline)]
FloorOutline = Annotated[tuple[tuple[Metres, Metres], ...], AfterValidator(_outline)]
