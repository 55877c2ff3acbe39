"""Reading Redis streams from where the history left off."""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from redis import Redis

ENTRIES_AT_ONCE = 20_000

# Other programs may write to a shared Redis, and one entry of theirs must not stop the history for good.
FOREIGN = (LookupError, TypeError, ValueError, AttributeError)

Record = dict[str, Any]


class Cursor(NamedTuple):
    """The last entry that was taken in."""

    id: str = "0-0"
    time: float = 0
    rewound: bool = False  # the stream was lost or put back, so only the times tell what is new


class Batch(NamedTuple):
    last_stored: list[Record]  # readings from which the new ones go on
    readings: list[Record]
    events: list[Record]  # one may come again, and is known by its id


class StreamReader:
    """`cursors` must be stored in the same transaction as what was read, so that nothing is taken in twice."""

    def __init__(self, cursors: Mapping[str, Sequence[Any]]) -> None:
        self.cursors = {key: Cursor(*cursor) for key, cursor in cursors.items()}
        self.behind = False

    def resume(self, redis: Redis, keys: Collection[str]) -> list[Record]:
        """Call on each new connection. Returns the records at the cursors, as far as Redis still has them."""
        known = {key: self.cursors[key] for key in keys if key in self.cursors}
        with redis.pipeline(transaction=False) as pipeline:
            for key, cursor in known.items():
                pipeline.xrange(key, min=cursor.id, count=1)
            found = pipeline.execute()
        last = []
        for (key, cursor), entries in zip(known.items(), found, strict=True):
            if not entries:  # new ids may be lower than ours, if they come from another machine's clock
                self.cursors[key] = Cursor(time=cursor.time, rewound=True)
            elif entries[0][0].decode() == cursor.id and not cursor.rewound:
                last += _records(entries)
        return last

    def read(self, redis: Redis, of_readings: Collection[str], of_events: Collection[str]) -> Batch:
        cursors = {key: self.cursors.get(key, Cursor()) for key in (*of_readings, *of_events)}
        count = max(ENTRIES_AT_ONCE // len(cursors), 50)
        streams: Any = redis.xread({key: cursor.id for key, cursor in cursors.items()}, count)
        self.behind = any(len(entries) == count for _, entries in streams)
        batch = Batch([], [], [])
        for name, entries in streams:
            key, records = name.decode(), _records(entries)
            cursor, id = cursors[key], entries[-1][0].decode()
            if cursor.rewound and key not in of_events:
                batch.last_stored.extend(record for record in records if record["time"] == cursor.time)
                records = [record for record in records if record["time"] > cursor.time]
            self.cursors[key] = Cursor(id, records[-1]["time"]) if records else cursor._replace(id=id)
            (batch.events if key in of_events else batch.readings).extend(records)
        return batch


def _records(entries: Any) -> list[Record]:
    records = []
    for _, fields in entries:
        try:
            record = json.loads(fields[b"json"])
            if 0 <= record["time"] < 2**34:
                records.append(record)
        except FOREIGN:
            continue
    return records
