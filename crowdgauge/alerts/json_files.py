"""`alerts-SHARD.json`, in which releases up to 0.6 kept a worker's alerts. Each is read once, and then deleted."""

import json
from pathlib import Path

from counting.errors import InputError
from crowdgauge.alerts.database import ADVICE, Contents
from crowdgauge.alerts.events import AlertEvent
from crowdgauge.alerts.outbox import by_subject
from crowdgauge.alerts.state import AlertState
from crowdgauge.alerts.subjects import parse_subject

FORMAT = 1


def json_files(data_dir: Path) -> dict[str, Path]:
    return {path.stem.removeprefix("alerts-"): path for path in data_dir.glob("alerts-*.json")}


def read_json_file(path: Path) -> Contents:
    try:
        stored = json.loads(path.read_bytes())
        if stored["v"] > FORMAT:
            raise ValueError("a newer crowdgauge wrote it")
        states = {parse_subject(key): AlertState.loads(json.dumps(state)) for key, state in stored["standing"].items()}
        pending = stored["pending"].items()
        return Contents(states, {(name, ""): by_subject(map(AlertEvent.from_json, events)) for name, events in pending})
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path}: unreadable ({error}); {ADVICE}") from error
