"""Compiled models, and whatever else can be made again. Neither runtime checks what it is handed, so we do."""

import contextlib
import logging
import os
from pathlib import Path

from counting.bundle import checksum
from counting.files import write_atomically

log = logging.getLogger(__name__)

CHECKSUM_LENGTH = len(checksum(b""))


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "crowdgauge"


def read_cached(path: Path) -> bytes | None:
    """What was stored, if it is whole. A damaged model may crash its runtime, or count wrongly."""
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        if stored[:CHECKSUM_LENGTH] == checksum(content := stored[CHECKSUM_LENGTH:]).encode():
            return content
    return None


def store_cached(path: Path, content: bytes) -> None:
    try:
        write_atomically(path, checksum(content).encode() + content)
    except OSError as error:
        log.info("%s cannot be written (%s), so the next start is as slow as this", path.parent, error.strerror)
