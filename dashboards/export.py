"""Writing the generated files into a folder whose owner may have edited the last ones."""

import hashlib
import json
import os
from collections.abc import Iterable
from pathlib import Path

from dashboards.files import File

MANIFEST = ".crowdgauge-export.json"  # the checksum of each file as it was last written


def export(folder: Path, files: Iterable[File], force: bool) -> dict[str, str]:
    """Whether each file was "written", "unchanged", or "kept" with the new one beside it as NAME.new."""
    ours, outcomes = _manifest(folder), {}
    for file in files:
        path, content = folder / file.name, file.text.encode()
        there = path.read_bytes() if path.exists() else None
        if there not in (None, content) and not force and _checksum(there) != ours.get(file.name):
            _write(path.with_name(f"{path.name}.new"), content, file.secret)
            outcomes[file.name] = "kept"
            continue
        if there != content:
            _write(path, content, file.secret)
        outcomes[file.name] = "unchanged" if there == content else "written"
        # A file with a secret counts as edited: an export that was not given the secret must not take it away.
        ours[file.name] = None if file.secret else _checksum(content)
    _write(folder / MANIFEST, json.dumps(ours, indent=2).encode(), secret=False)
    return outcomes


def _manifest(folder: Path) -> dict[str, str | None]:
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):  # then no file there is known to be ours
        return {}


def _checksum(content: bytes | None) -> str:
    return hashlib.sha256(content or b"").hexdigest()


def _write(path: Path, content: bytes, secret: bool) -> None:
    """Whole or not at all, since Grafana reads these as they change. Servers run as other users, and must read them."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.touch(0o600 if secret else 0o644, exist_ok=False)
        partial.write_bytes(content)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
