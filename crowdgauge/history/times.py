"""Times as people type and read them. They are the site's, or this machine's if the config names no time zone."""

import re
from datetime import UTC, datetime, tzinfo

from counting.errors import InputError

EARLIEST, LATEST = 0, 4_102_444_800  # the years 1970 and 2100
SECONDS_IN = {"s": 1, "m": 60, "min": 60, "h": 3600, "d": 86400, "w": 7 * 86400}


def parse_time(name: str, text: str, timezone: tzinfo | None, now: float) -> float:
    """Unix seconds from ISO 8601, from Unix seconds, or from an age such as `2h`."""
    text = text.strip()
    if text == "now":
        return now
    if age := re.fullmatch(r"-?(\d{1,9}(?:\.\d+)?) ?(s|m|min|h|d|w)(?: ago)?", text):
        seconds = now - float(age[1]) * SECONDS_IN[age[2]]
    elif re.fullmatch(r"0|\d{9,}(\.\d*)?", text):
        seconds = float(text)
    else:
        seconds = _from_iso(name, text, timezone)
    if not EARLIEST <= seconds <= LATEST:
        raise InputError(f"{name}: {text} does not lie between the years 1970 and 2100")
    return seconds


def parse_step(name: str, text: str) -> int:
    match = re.fullmatch(r"(\d{1,9}) ?(s|m|min|h|d|w|)", text.strip())
    seconds = int(match[1]) * SECONDS_IN[match[2] or "s"] if match else 0
    if not seconds or seconds % 10:
        raise InputError(f"{name}: expected a multiple of 10 s, such as 10s, 1m, 15m, 1h or 1d")
    return seconds


def local(seconds: float, timezone: tzinfo | None) -> datetime:
    return datetime.fromtimestamp(seconds, UTC).astimezone(timezone)


def iso(seconds: float, timezone: tzinfo | None) -> str:
    """With the offset, which tells apart the two hours that read alike when the clocks go back."""
    return local(seconds, timezone).isoformat(timespec="seconds" if seconds % 1 == 0 else "milliseconds")


def _from_iso(name: str, text: str, timezone: tzinfo | None) -> float:
    try:
        typed = datetime.fromisoformat(text)
        if typed.tzinfo:
            return typed.timestamp()
        first, second = (typed.replace(tzinfo=timezone, fold=fold).timestamp() for fold in (0, 1))
    except (ValueError, OverflowError):
        raise InputError(
            f'{name}: expected a time such as "2027-03-12 18:00", a date such as 2027-03-12, or an age such as 2h'
        ) from None
    if first < second:
        raise InputError(
            f"{name}: {text} came twice, as the clocks went back; "
            f"write {iso(first, timezone)} or {iso(second, timezone)}"
        )
    return first
