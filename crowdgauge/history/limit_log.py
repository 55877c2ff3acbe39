"""Which limits were in force at each place, and from when."""

import json
from bisect import bisect_left

from crowdgauge.config.limits import Limits
from crowdgauge.history.database import Database
from crowdgauge.history.series import Edges

InForce = dict[str, dict[str, float]]  # by level and then by measure, such as {"warning": {"people": 150}}


def in_force(limits: Limits) -> InForce:
    by_level: InForce = {}
    for measure, each in limits.items():
        for level, limit in each.items():
            by_level.setdefault(level.name, {})[measure] = limit.value
    return by_level


def log_limits(database: Database, place: int, time: int, limits: InForce) -> None:
    query = "SELECT json FROM limits WHERE place = ? AND time <= ? ORDER BY time DESC LIMIT 1"
    [before] = database.execute(query, (place, time)).fetchone() or ["{}"]
    if json.loads(before) != limits:
        database.execute("REPLACE INTO limits VALUES (?, ?, ?)", (place, time, json.dumps(limits)))


def limit_changes(database: Database, place: int, start: float, end: float) -> list[tuple[int, InForce]]:
    """With the last one before `start`."""
    rows = database.execute(
        """SELECT time, json FROM limits WHERE place = ?1 AND time < ?3
        AND time >= coalesce((SELECT max(time) FROM limits WHERE place = ?1 AND time <= ?2), 0) ORDER BY time""",
        (place, start, end),
    )
    return [(time, json.loads(stored)) for time, stored in rows]


def limits_by_step(database: Database, place: int, edges: Edges) -> list[InForce]:
    """Those in force at the end of each step."""
    changes = limit_changes(database, place, int(edges[0]), int(edges[-1]))
    times, limits = [time for time, _ in changes], [InForce(), *(each for _, each in changes)]
    return [limits[bisect_left(times, end)] for end in edges[1:].tolist()]
