"""Writing the generated files into a folder whose owner may have edited the last ones."""

import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path

from dashboards.files import File

MANIFEST = ".crowdgauge-export.json"  # the checksum of each file as it was last written
PRIVATE, READABLE = 0o600, 0o644  # the servers run as other users

Write = Callable[
    [Path, bytes, int], None
]  # with this mode, and whole or not at all: Grafana reads files as they change


def export(folder: Path, files: Iterable[File], force: bool, write: Write) -> dict[str, str]:
    """Whether each file was "written", "unchanged", or "kept" with the new one beside it as NAME.new."""
    ours, outcomes = _manifest(folder), {}
    for file in files:
        path, content, mode = folder / file.name, file.text.encode(), PRIVATE if file.secret else READABLE
        unchanged = path.exists() and path.read_bytes() == content
        if file.editable and not (unchanged or force) and is_edited(folder, file.name):
            write(path.with_name(f"{path.name}.new"), content, mode)
            outcomes[file.name] = "kept"
            continue
        if not unchanged:
            write(path, content, mode)
        outcomes[file.name] = "unchanged" if unchanged else "written"
        # A file with a secret counts as edited: an export that was not given the secret must not take it away.
        ours[file.name] = None if file.secret else _checksum(content)
    write(folder / MANIFEST, json.dumps(ours, indent=2).encode(), READABLE)
    return outcomes


def is_edited(folder: Path, name: str) -> bool:
    return (path := folder / name).exists() and _checksum(path.read_bytes()) != _manifest(folder).get(name)


def _manifest(folder: Path) -> dict[str, str | None]:
    try:
        return dict(json.loads((folder / MANIFEST).read_bytes()))
    except FileNotFoundError, ValueError, TypeError:  # then no file there is known to be ours
        return {}


def _checksum(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
