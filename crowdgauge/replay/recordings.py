"""Which recordings belong to which camera."""

import difflib
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from counting.errors import InputError
from ingest.address import Address
from ingest.connection import connect
from ingest.errors import SourceError
from ingest.recording import frames_in


def parse_recordings(arguments: Sequence[str], cameras: Collection[str]) -> dict[str, list[Path]]:
    """From `CAMERA=VIDEO` arguments. Every file is opened, so that a bad one is known before an hour of work."""
    recordings: dict[str, list[Path]] = {}
    for argument in arguments:
        camera = _camera_of(argument, cameras)
        path = Path(argument.removeprefix(f"{camera}=")).expanduser()
        try:
            with connect(Address.of_file(path)):
                recordings.setdefault(camera, []).append(path)
        except SourceError as error:
            raise InputError(f"{path}: {error}") from error
    return recordings


def duration_s(recordings: Mapping[str, Sequence[Path]]) -> int:
    """An estimate, for a progress bar."""
    return max(sum(frames_in(path, fps=1) for path in paths) for paths in recordings.values())


def _camera_of(argument: str, cameras: Collection[str]) -> str:
    """A camera's name and a file's may both hold an equals sign."""
    if named := [camera for camera in cameras if argument.startswith(f"{camera}=")]:
        return max(named, key=len)
    name, equals, _ = argument.partition("=")
    if not equals:
        raise InputError(f"{argument}: say which camera it is from, as in {next(iter(cameras), 'gate')}={argument}")
    hint = "".join(f'; did you mean "{near}"?' for near in difflib.get_close_matches(name, cameras, 1))
    raise InputError(f'the config has no camera "{name}"{hint}')
