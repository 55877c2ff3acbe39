"""A site's promoted models: bundles that never change, and one small file that says which of them serves."""

import json
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path

from counting.errors import InputError
from counting.files import write_atomically

FORMAT = 1


@dataclass(frozen=True, slots=True, order=True)
class Promotions:
    """Of two records, the greater is the later."""

    sequence: int = 0
    versions: tuple[str, ...] = ()  # the last one serves, and a rollback drops it
    v: int = FORMAT

    @property
    def live(self) -> str | None:
        return self.versions[-1] if self.versions else None

    def dumps(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    @classmethod
    def loads(cls, content: bytes) -> Promotions:
        stored = json.loads(content)
        if stored["v"] > FORMAT:
            raise ValueError("a newer crowdgauge wrote it")
        if not all(version.isalnum() for version in stored["versions"]):
            raise ValueError("a version is not a checksum")
        return cls(int(stored["sequence"]), tuple(stored["versions"]))


class ModelRegistry:
    def __init__(self, data_dir: Path) -> None:
        self.folder = data_dir / "models"
        self._record = self.folder / "promotions.json"

    def promotions(self) -> Promotions:
        try:
            return Promotions.loads(self._record.read_bytes())
        except FileNotFoundError:
            return Promotions()
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            raise InputError(f"{self._record}: unreadable ({error}); delete it, and promote a model again") from error

    def versions(self) -> list[str]:
        return [folder.name for folder in sorted(self.folder.glob("[!.]*/"), key=lambda path: path.stat().st_mtime)]

    def promote(self, version: str) -> None:
        with self._locked():
            if (now := self.promotions()).live != version:
                write_atomically(self._record, Promotions(now.sequence + 1, (*now.versions, version)).dumps())

    def roll_back(self) -> Promotions:
        with self._locked():
            if not (now := self.promotions()).versions:
                raise InputError("no model is promoted, so there is nothing to roll back")
            write_atomically(self._record, (before := Promotions(now.sequence + 1, now.versions[:-1])).dumps())
        return before

    def adopt(self, theirs: Promotions) -> None:
        """Take over another machine's record, if it is the later."""
        with self._locked():
            if theirs > self.promotions():
                write_atomically(self._record, theirs.dumps())

    def _locked(self) -> AbstractContextManager[object]:
        from filelock import FileLock  # counting one picture need not wait for this import

        self.folder.parent.mkdir(0o700, parents=True, exist_ok=True)
        self.folder.mkdir(exist_ok=True)
        return FileLock(self.folder / ".lock")
