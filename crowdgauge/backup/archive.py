"""What a backup holds, and under which names."""

import os
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel

FORMAT = 1
MANIFEST, CONFIG, REDIS = "backup.json", "config.yaml", "redis.jsonl"
DATA, BESIDE_CONFIG = "data", "beside-config"  # folders
SET_ASIDE = "before-restore-"
OF_RUNNING_PROCESSES = ("running", "redis", "cluster")  # folders of data_dir; Redis is saved through its commands
TRANSIENT_ENDINGS = (".lock", "-wal", "-shm", "-journal")


class Manifest(BaseModel):
    v: int
    release: str  # of the crowdgauge that wrote it
    site: str
    time: float


def stored_entries(data_dir: Path, config: Path) -> list[Path]:
    """Whatever lies directly in `data_dir`, so that a new kind of file is never left out. The config may lie there."""
    return [
        entry
        for entry in (sorted(data_dir.iterdir()) if data_dir.is_dir() else [])
        if entry.name not in OF_RUNNING_PROCESSES
        and not entry.name.startswith((SET_ASIDE, "."))
        and not config.resolve().is_relative_to(entry.resolve())
    ]


def by_another_user(data_dir: Path) -> bool:
    """Root may write there, but the site could not read what it wrote."""
    return os.getuid() == 0 != data_dir.stat().st_uid


def stored_files(data_dir: Path, config: Path) -> Iterator[Path]:
    """A hidden one is being written, and will be renamed when it is whole."""
    for entry in stored_entries(data_dir, config):
        for path in sorted(entry.rglob("*")) if entry.is_dir() else [entry]:
            hidden = any(part.startswith(".") for part in path.relative_to(data_dir).parts)
            if path.is_file() and not hidden and not path.name.endswith(TRANSIENT_ENDINGS):
                yield path
