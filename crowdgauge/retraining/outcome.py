"""How the last retraining ended, and the lock that lets one run at a time."""

import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from counting.errors import InputError
from counting.files import write_atomically

FORMAT = 1
SUMMARY, PLOTS = "report.json", "plots.png"
Result = Literal["promoted", "rejected", "skipped", "failed", "running"]


@dataclass(frozen=True, slots=True)
class Outcome:
    result: Result
    reason: str
    started: float
    seconds: float = 0
    judged: str | None = None  # a checksum of what the last finished run learned from; the same again is not new
    report: str | None = None  # the newest report's folder name
    v: int = FORMAT


class OutcomeLog:
    def __init__(self, data_dir: Path) -> None:
        self.folder = data_dir / "retraining"
        self.reports, self._path = self.folder / "reports", self.folder / "last.json"

    def lock(self, wait_s: float) -> FileLock:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        return FileLock(self.folder / ".lock", timeout=wait_s)

    def write(self, outcome: Outcome) -> None:
        write_atomically(self._path, json.dumps(asdict(outcome)).encode())

    def read(self) -> Outcome | None:
        try:
            return Outcome(**json.loads(self._path.read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError) as error:
            raise InputError(f"{self._path}: unreadable ({error}); delete it") from error

    def report(self, outcome: Outcome | None, file: str) -> bytes | None:
        path = self.reports / outcome.report / file if outcome and outcome.report else None
        return path.read_bytes() if path and path.exists() else None

    def last(self) -> Outcome | None:
        """As seen from outside: a run that has let go of the lock without ending was killed."""
        try:
            if (outcome := self.read()) and outcome.result == "running":
                with self.lock(0):
                    if (outcome := self.read()) and outcome.result == "running":
                        return replace(outcome, result="failed", reason="it was stopped before it could finish")
        except Timeout:
            pass
        except (InputError, OSError) as error:
            return Outcome("failed", str(error), 0)
        return outcome
