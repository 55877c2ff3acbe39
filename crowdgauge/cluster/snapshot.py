"""The config as a cluster's actors get it. It holds secrets, so it never goes where Ray keeps or logs things."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter

from counting.bundle import checksum
from counting.errors import InputError
from counting.files import write_atomically
from crowdgauge.config.document import REFERENCE
from crowdgauge.config.following import ConfigFile


@dataclass(frozen=True, slots=True)
class ConfigSnapshot:
    config_path: Path
    content: str = field(repr=False)  # the last good config
    variables: dict[str, str] = field(repr=False)  # those that it names
    v: int = 1

    @classmethod
    def of(cls, config: ConfigFile) -> ConfigSnapshot:
        try:
            text = config.content.decode()
        except UnicodeDecodeError:
            raise InputError(f"{config.path}: save it as UTF-8") from None
        names = {name for _, name, _ in REFERENCE.findall(text)} & os.environ.keys()
        return cls(config.path.absolute(), text, {name: os.environ[name] for name in sorted(names)})

    @classmethod
    def read(cls, path: Path) -> ConfigSnapshot:
        return TypeAdapter(cls).validate_json(path.read_bytes())

    @property
    def digest(self) -> str:
        return checksum(TypeAdapter(ConfigSnapshot).dump_json(self))

    def write(self, path: Path) -> None:
        write_atomically(path, TypeAdapter(ConfigSnapshot).dump_json(self))


def snapshot_path(data_dir: Path) -> Path:
    return data_dir.absolute() / "cluster" / "brief.json"
