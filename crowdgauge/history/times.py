"""Times as people type and read them. They are the site's, or this machine's if the config names no time zone."""

import re
from datetime import UTC, datetime, timedelta, tzinfo

import numpy as np

from counting.errors import InputError
from crowdgauge.history.series import Edges

HOUR_S, DAY_S, WEEK_S = 3600, 86400, 7 * 86400
MAX_STEPS = 600_000  # 13 months of minutes
EARLIEST, LATEST = 0, 4_102_444_800  # the years 1970 and 2100
SECONDS_IN = {"s": 1, "m": 60, "min": 60, "h": HOUR_S, "d": DAY_S, "w": WEEK_S}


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
    if not 0 < seconds <= 400 * DAY_S or seconds % 10:
        raise InputError(f"{name}: expected a multiple of 10 s up to 400 days, such as 10s, 1m, 15m, 1h or 1d")
    return seconds


def parse_range(
    start: str | None, end: str | None, usual_s: float, timezone: tzinfo | None, now: float, prefix: str = ""
) -> tuple[float, float]:
    """It ends now at the latest. `prefix` goes before "from" and "to" in a message."""
    until = min(parse_time(f"{prefix}to", end or "now", timezone, now), now)
    since = parse_time(f"{prefix}from", start, timezone, now) if start else max(until - usual_s, 0)
    if since >= until:
        raise InputError(f"{prefix}from: {iso(since, timezone)} is not before {iso(int(until), timezone)}")
    return since, until


def step_edges(start: float, end: float, step_s: int, timezone: tzinfo | None) -> Edges:
    """Steps that cover the range. Those longer than an hour follow the site's clock, so a day may have 23 hours."""
    if (end - start) / step_s > MAX_STEPS:
        raise InputError(f"that is more than {MAX_STEPS:,} steps; choose a longer step or a shorter range")
    first = local(start, timezone).replace(tzinfo=None)
    midnight = first.replace(hour=0, minute=0, second=0, microsecond=0)
    past_s = (first - midnight).total_seconds() % step_s
    if step_s <= HOUR_S:
        edges = round(start - past_s) + step_s * np.arange((end - start) // step_s + 3, dtype=np.int64)
    else:
        count = int(end - start + HOUR_S) // step_s + 3
        walls = (first + timedelta(seconds=step_s * number - past_s) for number in range(count))
        edges = np.unique([round(wall.replace(tzinfo=timezone).timestamp()) for wall in walls])
    return edges[: edges.searchsorted(end) + 1]


def days_earlier(seconds: float, days: int, timezone: tzinfo | None) -> float:
    """The same time on the site's clock."""
    return (local(seconds, timezone).replace(tzinfo=None) - timedelta(days=days)).replace(tzinfo=timezone).timestamp()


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
    except ValueError, OverflowError:
        raise InputError(
            f'{name}: expected a time such as "2027-03-12 18:00", a date such as 2027-03-12, or an age such as 2h'
        ) from None
    if first < second:
        raise InputError(
            f"{name}: {text} came twice, as the clocks went back; "
            f"write {iso(first, timezone)} or {iso(second, timezone)}"
        )
    return first
