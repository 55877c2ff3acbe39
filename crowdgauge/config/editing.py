"""Changing a config file while its comments, layout and `${...}` references stay as they are."""

import contextlib
import json
import re
import threading
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from counting.errors import InputError
from counting.files import write_atomically
from crowdgauge.config.document import REFERENCE, Location, parse_document, read_bytes
from crowdgauge.config.loading import garbage_collection_paused
from crowdgauge.config.site import Site, load_site
from crowdgauge.config.yaml_rewrite import rewrite
from crowdgauge.config.yaml_spans import parse_spans

PRIVATE = 0o600
LOGIN_IN_URL = re.compile(r"@|(pass\w*|pwd?|pas|token|key|secret|auth|sig\w*)=(?![{$])", re.IGNORECASE)

_saving = threading.RLock()


class Reference(str):
    """Text whose `${...}` is meant as a reference. In any other text it is written so that it stays text."""


class ConflictError(InputError):
    """What the edit began from is no longer what is stored."""


class Edit:
    """`data` is the file as plain data, with its references unresolved. Change it, then `check` or `save`."""

    @garbage_collection_paused()
    def __init__(self, path: Path) -> None:
        self.path, self._content = path, read_bytes(path) if path.exists() else b""
        self.resolved: Any = parse_document(self._content, path).data or {}
        self._encoding = json.detect_encoding(self._content)
        self._text = self._content.decode(self._encoding)
        if self._text and not self._text.endswith("\n"):
            self._text += "\r\n" if "\r\n" in self._text else "\n"
        if not self.resolved:
            self._text += "cameras:\n"
        if not isinstance(self.resolved, dict) or not isinstance(self.resolved.get("cameras") or {}, dict):
            raise InputError(f"{path}: not a crowdgauge config")
        if not (root := parse_spans(self._text)) or root.kind != "mapping":
            raise InputError(f"{path}: not a crowdgauge config")
        self._root = root
        self.data: dict[str, Any] = json.loads(json.dumps(root.value))  # a copy in which aliases share nothing
        self.renames: dict[Location, str] = {}
        self.touched: set[str] = set()  # the cameras whose geometry is to be checked
        self.holds_password = False

    def section(self, *keys: str) -> dict[str, Any]:
        """The mapping at these keys, which is made if need be."""
        node = self.data
        for key in keys:
            node[key] = node.get(key) or {}
            node = node[key]
        return node

    def add_camera(self, name: str, settings: Mapping[str, str]) -> None:
        if name in self.section("cameras"):
            raise InputError(f'{self.path}: there is already a camera named "{name}"')
        self.section("cameras")[name] = {}
        self.set_camera_keys(name, settings)

    def camera(self, name: str) -> dict[str, Any]:
        """Its own settings, to be changed."""
        if name not in (cameras := self.section("cameras")):
            raise InputError(f'There is no camera named "{name}".')
        if not isinstance(cameras[name], dict):
            cameras[name] = {"url": cameras[name]}
        self.touched.add(name)
        settings: dict[str, Any] = cameras[name]
        return settings

    def set_camera_keys(self, name: str, settings: Mapping[str, Any]) -> None:
        """None removes a key."""
        camera = self.camera(name)
        for key, value in settings.items():
            if value is None:
                camera.pop(key, None)
            else:
                camera[key] = as_written(value)
        password, url = settings.get("password"), settings.get("url") or ""
        typed_in_url = LOGIN_IN_URL.search(re.sub(r"\$\{\w+\}@", "", url))
        self.holds_password |= bool(typed_in_url or (password and not isinstance(password, Reference)))

    @garbage_collection_paused()
    def check(self) -> tuple[Site, bytes]:
        """The site as it would be, and the file's new content."""
        self._shorten_bare_addresses()
        text = rewrite(self._text, self._root, self.data, self.renames)
        if not _says(text, self.data, self.path):
            raise InputError(f"{self.path}: its layout cannot be kept with this change; edit the file itself")
        content = text.encode(self._encoding)
        return load_site(self.path, content, lambda cameras: self.touched & set(cameras)), content

    def save(self) -> None:
        _, content = self.check()
        try:
            if (read_bytes(self.path) if self.path.exists() else b"") != self._content:
                raise ConflictError("The config file changed during the save. Try again.")
            write_atomically(self.path, content, PRIVATE if self.holds_password else None)
        except OSError as error:
            raise InputError(f"{self.path}: cannot be written: {error.strerror}") from error

    def _shorten_bare_addresses(self) -> None:
        """A camera that was written as just its address stays so, while that is all it has."""
        for name in self.touched & self.section("cameras").keys():
            before = (self._root.value.get("cameras") or {}).get(name)
            if isinstance(before, str) and list(self.camera(name)) == ["url"]:
                self.data["cameras"][name] = self.camera(name)["url"]


@contextlib.contextmanager
def editing(path: Path) -> Iterator[Edit]:
    """Saves at the end, if the whole config is then valid."""
    with _saving:
        yield (edit := Edit(path))
        edit.save()


def add_cameras(path: Path, new: Mapping[str, Mapping[str, str]]) -> None:
    """All of them or none. The file is created if need be."""
    with editing(path) as edit:
        for name, settings in new.items():
            edit.add_camera(name, settings)


def as_written(value: Any) -> Any:
    """Every scalar as the text that the reader turns back into it."""
    if isinstance(value, dict):
        return {key: as_written(item) for key, item in value.items()}
    if isinstance(value, list):
        return [as_written(item) for item in value]
    if value is None or isinstance(value, Reference):
        return value and str(value)
    return REFERENCE.sub(lambda found: found[0].replace("${", "$${", 1), str(value))


def _says(text: str, data: Any, path: Path) -> bool:
    try:
        parse_document(text.encode(), path, only=[""])
    except InputError:
        return False
    return bool((root := parse_spans(text)) and root.value == data)
