"""A config's error, which names a file, a line and keys, as a refusal that names a form's field."""

import re
from collections.abc import Iterable
from pathlib import Path

from crowdgauge.console.responses import RefusalError

FIELD_NAMES = {
    "alerts": "",
    "floor": "position",
    "polygon": "outline",
    "warning": "warning limit",
    "critical": "critical limit",
    "density": "peak per m²",
    "hold": "held for",
    "clear": "clears at",
    "clear_hold": "clears after",
    "url": "stream address",
    "aspect": "true shape",
    "timezone": "time zone",
    "out_of_service": "",
}
NUMBERED = {"schedule": "period", "points": "point", "masks": "mask", "walls": "wall"}
ABOUT_A_PLACE = re.compile(r"(area|plan)s\.(.+?)((?:\.(?:alerts|floor|width|walls|areas|zones)\b[\w.]*)?): (.*)")
PLAIN_WORDS = {
    'give "people", "density" or both, or a limit on motion: "flow", "counterflow", "stalled"': (
        "give a value at which it alerts, or empty its other fields"
    ),
    'the camera\'s "calibration"': "a calibration",
    'a limit has a schedule, so name the site\'s "timezone", such as Europe/London': (
        "a limit for certain times needs the site's time zone; choose it under Site settings"
    ),
}


def as_refusal(error: Exception, path: Path, camera: str = "", zones: Iterable[str] = ()) -> RefusalError:
    """Of the first problem. `camera` and `zones` are the names that its keys may hold, since a name may have dots."""
    text = re.sub(rf"^{re.escape(str(path))}(:\d+)?: ", "", str(error).partition("\n")[0])
    for technical, plain in PLAIN_WORDS.items():
        text = text.replace(technical, plain)
    zone_names = "|".join(map(re.escape, sorted(zones, key=len, reverse=True))) or "(?!)"
    found = re.fullmatch(rf"cameras\.{re.escape(camera)}(?:\.zones\.({zone_names}))?((?:\.\w+)*): (.*)", text)
    if place := ABOUT_A_PLACE.fullmatch(text):
        kind, name, keys, message = place.groups()
        where = ", ".join(filter(None, [f'{kind} "{name}"', *_field_names(keys)]))
        return RefusalError(400, sentence(f"{where}: {message}"))
    if not found:
        return RefusalError(400, sentence(text))
    zone, keys, message = found.groups()
    owner = f'zone "{zone}"' if zone else "whole picture" if keys.startswith(".alerts") else ""
    where = ", ".join(filter(None, [owner, *_field_names(keys)]))
    field = f"zones.{zone}{keys}" if zone else keys.removeprefix(".")
    return RefusalError(400, sentence(f"{where}: {message}" if where else message), field)


def _field_names(keys: str) -> Iterable[str]:
    for key, index in re.findall(r"\.([a-z_]+)(?:\.(\d+))?", keys):
        yield f"{NUMBERED[key]} {int(index) + 1}" if index and key in NUMBERED else FIELD_NAMES.get(key, key)


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:] + ("" if text.endswith((".", "?")) else ".")
