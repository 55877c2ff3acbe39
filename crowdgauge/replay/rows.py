"""A replay's records as the rows of a sheet."""

from collections.abc import Iterator
from typing import Any

from crowdgauge.replay.run import Record

COLUMNS = (
    *("time", "type", "camera", "zone", "area", "line"),
    *("people", "people_at_least", "density", "peak_density", "grade", "speed", "forward", "backward"),
    *("level", "previous", "measure", "value", "limit", "reason"),
)


def rows_of(record: Record) -> Iterator[dict[str, Any]]:
    """A reading has one for each of its zones and lines."""
    if record["type"] != "reading":
        yield record
        return
    common = {key: record[key] for key in ("time", "type", "camera")}
    for kind, places in (("zone", record["zones"]), ("line", record.get("lines", {}))):
        for name, figures in places.items():
            yield common | {kind: name} | (figures or {})
