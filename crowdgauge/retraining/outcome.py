"""How each retraining ended, how far the present one is, and the lock that lets one run at a time."""

import contextlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from counting.errors import InputError
from counting.files import write_atomically

FORMAT = 1
SUMMARY, PLOTS = "report.json", "plots.png"
STOPPED = "it was stopped before it could finish"
Result = Literal["promoted", "rejected", "skipped", "failed", "running"]
VERDICTS = ("promoted", "rejected")


@dataclass(frozen=True, slots=True)
class Outcome:
    result: Result
    reason: str
    started: float
    seconds: float = 0
    judged: str | None = None  # a checksum of what the last finished run learned from; the same again is not new
    report: str | None = None  # its report's folder name
    v: int = FORMAT


@dataclass(frozen=True, slots=True)
class Progress:
    stage: str
    share: float | None = None  # of the stage, where that is known
    v: int = FORMAT


class OutcomeLog:
    def __init__(self, data_dir: Path) -> None:
        self.folder = data_dir / "retraining"
        self.reports, self._runs = self.folder / "reports", self.folder / "runs"
        self._path, self._progress = self.folder / "last.json", self.folder / "progress.json"
        self._written: Progress | None = None

    def lock(self, wait_s: float) -> FileLock:
        self.folder.mkdir(0o700, parents=True, exist_ok=True)
        return FileLock(self.folder / ".lock", timeout=wait_s)

    def write(self, outcome: Outcome) -> None:
        """Call it with the lock held. The run before moves to the list of earlier ones."""
        if (before := self.read()) and before.started != outcome.started:
            ended = replace(before, result="failed", reason=STOPPED) if before.result == "running" else before
            _write(self._runs / f"{before.started:.3f}.json", ended)
        _write(self._path, outcome)

    def read(self) -> Outcome | None:
        return _read(self._path)

    def last(self) -> Outcome | None:
        """As seen from outside: a run that has let go of the lock without ending was killed."""
        try:
            if (outcome := self.read()) and outcome.result == "running":
                with self.lock(0):
                    if (outcome := self.read()) and outcome.result == "running":
                        return replace(outcome, result="failed", reason=STOPPED)
        except Timeout:
            pass
        except (InputError, OSError) as error:
            return Outcome("failed", str(error), 0)
        return outcome

    def runs(self) -> list[Outcome]:
        """Newest first. Of some runs, from before each was recorded, only the report is left."""
        runs: dict[float, Outcome] = {}
        for path in self._runs.glob("[!.]*.json"):
            with contextlib.suppress(InputError):
                if run := _read(path):
                    runs[run.started] = run
        if last := self.last():
            runs[last.started] = last
        recorded = {run.report for run in runs.values()}
        for path in self.reports.glob(f"[!.]*/{SUMMARY}"):
            if path.parent.name not in recorded:
                with contextlib.suppress(OSError, ValueError, KeyError):
                    written = path.stat().st_mtime
                    runs[written] = Outcome(
                        json.loads(path.read_bytes())["result"], "", written, report=path.parent.name
                    )
        return sorted(runs.values(), key=lambda run: -run.started)

    def report(self, name: str, file: str) -> bytes | None:
        return next((path.read_bytes() for path in self.reports.glob(f"*/{file}") if path.parent.name == name), None)

    def write_progress(self, progress: Progress) -> None:
        if progress != self._written:
            self._written = progress
            with contextlib.suppress(OSError):  # not worth a run
                _write(self._progress, progress)

    def progress(self) -> Progress | None:
        try:
            return Progress(**json.loads(self._progress.read_bytes()))
        except OSError, ValueError, TypeError:
            return None


def _write(path: Path, record: Outcome | Progress) -> None:
    write_atomically(path, json.dumps(asdict(record)).encode())


def _read(path: Path) -> Outcome | None:
    try:
        outcome = Outcome(**json.loads(path.read_bytes()))
    except FileNotFoundError:
        return None
    except (ValueError, TypeError) as error:
        raise InputError(f"{path}: unreadable ({error}); delete it") from error
    return outcome if outcome.result in VERDICTS else replace(outcome, report=None)  # it may name an earlier run's
