"""Removing what is too old, and what does not fit the quota."""

import logging

from crowdgauge.config.history import History
from crowdgauge.config.retraining import DAY_S
from crowdgauge.history.blocks import BLOCK_STEPS, DETAIL_S, MINUTE_S
from crowdgauge.history.database import Database, note, set_note, size_bytes

log = logging.getLogger(__name__)

DETAIL_FROM, MINUTES_FROM = "detail from", "minutes from"  # notes of the time before which figures were removed
RECENT_S = 8 * DAY_S  # the weekly report and the trial of limits need this much
# What can be removed: its rows, and the time at which each one ends.
STILLS, MAPS, EVENTS = ("stills", "time"), ("maps", "time"), ("events", "time")
DETAIL = (f"blocks WHERE step = {DETAIL_S}", "start")
MINUTES = (f"blocks WHERE step = {MINUTE_S}", "start")
BLOCK_S = {DETAIL: BLOCK_STEPS * DETAIL_S, MINUTES: BLOCK_STEPS * MINUTE_S}
NOTES = {DETAIL: DETAIL_FROM, MINUTES: MINUTES_FROM}
NAMES = {STILLS: "stills", MAPS: "density maps", DETAIL: "10 s figures", MINUTES: "one-minute figures"}

Rows = tuple[str, str]


def expire_stills(database: Database, settings: History, now: float) -> None:
    """All of them, once the config asks for none."""
    database.execute("PRAGMA secure_delete = ON")
    database.execute("DELETE FROM stills WHERE time < ?", (now - settings.stills if settings.stills else float("inf"),))


def expire(database: Database, settings: History, now: float) -> None:
    """Call once an hour. It takes one day of each kind at most, so a clock that leaps ahead cannot erase a year."""
    for rows, keep_s in (
        (DETAIL, min(settings.keep_detail, settings.keep)),
        *((rows, settings.keep) for rows in (MINUTES, MAPS, EVENTS)),
    ):
        _remove_oldest_day(database, rows, now - keep_s)
    database.execute(
        """DELETE FROM incidents WHERE ended < ? AND NOT EXISTS (SELECT 1 FROM events WHERE incident = incidents.id)""",
        (now - settings.keep,),
    )
    database.execute("DELETE FROM scenes WHERE incident NOT IN (SELECT id FROM incidents)")


def keep_quota(database: Database, settings: History, now: float) -> None:
    """The oldest of what matters least goes first. Events are never removed for it."""
    old, recent = now - RECENT_S, now
    order = ((STILLS, old), (DETAIL, old), (MAPS, old), (STILLS, recent), (MINUTES, old))
    for rows, before in (*order, (MAPS, recent), (DETAIL, recent), (MINUTES, recent)):
        days = 0
        while size_bytes(database) > settings.quota and _remove_oldest_day(database, rows, before):
            days += 1
        if days:
            log.warning("the history has reached history.quota, so its oldest %s are removed", NAMES[rows])


def _remove_oldest_day(database: Database, rows: Rows, before: float) -> bool:
    source, time = rows
    [oldest] = database.execute(f"SELECT min({time}) FROM {source}").fetchone()
    length_s = BLOCK_S.get(rows, 0)
    if oldest is None or oldest + length_s >= before:
        return False
    until = min(before - length_s, oldest + DAY_S)
    database.execute(f"DELETE FROM {source} {'AND' if length_s else 'WHERE'} {time} < ?", (until,))
    if length_s:
        kept_from = -int(-until // length_s) * length_s
        set_note(database, NOTES[rows], max(kept_from, note(database, NOTES[rows], 0)))
    return True
