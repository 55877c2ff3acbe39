"""Changing cameras in a config file while its comments, layout and `${...}` references stay as they are."""

import copy
import io
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import YAMLError
from ruamel.yaml.resolver import VersionedResolver
from ruamel.yaml.scalarstring import DoubleQuotedScalarString

from counting.bundle import checksum
from counting.errors import InputError
from counting.files import write_atomically
from crowdgauge.config.document import NULLS, parse_document, read_bytes
from crowdgauge.config.loading import load, validate
from crowdgauge.config.site import Site, with_defaults

DRAWN_KEYS = ("alerts", "calibration", "masks", "rotate", "zones")
INHERITED_BY_ENTRY = ("alerts", "zones")


class Reference(str):
    """Text whose `${...}` is meant as a reference. In any other text it is written so that it stays text."""


def drawn_settings(path: Path, camera: str) -> tuple[dict[str, Any], str]:
    """What can be edited of a camera, defaults included, and a revision that changes when that does."""
    settings = _drawn(_cameras(read_bytes(path), path), camera)
    return settings, _revision(settings)


def save_drawn_settings(path: Path, camera: str, wanted: Mapping[str, Any], revision: str) -> None:
    content = read_bytes(path)
    before = _cameras(content, path)
    current, wanted = _drawn(before, camera), _as_text({key: wanted[key] for key in DRAWN_KEYS if wanted.get(key)})
    if revision != _revision(current):
        raise InputError("someone else changed this camera meanwhile; load the page again")

    def change(cameras: CommentedMap) -> None:
        if not isinstance(cameras[camera], CommentedMap):
            cameras[camera] = CommentedMap(url=cameras[camera])
        node = _own(cameras, camera)
        for key in DRAWN_KEYS:
            if key in INHERITED_BY_ENTRY and current.get(key) != wanted.get(key):
                node.setdefault(key, CommentedMap())
            empty: Any = {} if key in INHERITED_BY_ENTRY else {"masks": [], "rotate": "0"}.get(key)
            _update(node, key, current.get(key, empty), wanted.get(key, empty))

    edited = _edit(content, path, change)
    after = _cameras(edited, path)
    if _drawn(after, camera) != wanted or after | {camera: None} != before | {camera: None}:
        raise InputError("this changes something that the camera shares with others; edit the file itself")
    _save(path, edited)


def add_cameras(path: Path, new: Mapping[str, Mapping[str, str]]) -> None:
    """All of them or none. The file is created if need be."""
    content = read_bytes(path) if path.exists() else b"cameras: {}\n"

    def change(cameras: CommentedMap) -> None:
        cameras.fa.set_block_style()
        for name, settings in new.items():
            if name in cameras:
                raise InputError(f'{path}: there is already a camera named "{name}"')
            cameras[_key(name)] = CommentedMap((key, _node(value)) for key, value in settings.items())

    edited = _edit(content, path, change)
    load(path, Site, edited)
    _save(path, edited)


class _TextResolver(VersionedResolver):
    """Scalars stay text, as in our reader, so each is written back as it was typed."""

    @property
    def versioned_resolver(self) -> Any:
        return {
            "<": [("tag:yaml.org,2002:merge", re.compile("^<<$"))],
            "": [("tag:yaml.org,2002:null", re.compile("^$"))],
        }


def _edit(content: bytes, path: Path, change: Callable[[CommentedMap], None]) -> bytes:
    parse_document(content, path)  # for its limits and its messages
    yaml = YAML()
    yaml.Resolver = _TextResolver
    yaml.preserve_quotes, yaml.width = True, 10_000
    indent = len(first[1]) if (first := re.search(rb"^( +)[^\s#]", content, re.MULTILINE)) else 2
    yaml.indent(mapping=indent, sequence=indent + 2, offset=indent)
    try:
        tree = yaml.load(content.replace(b"\r\n", b"\n")) or CommentedMap()
    except YAMLError:
        raise InputError(f"{path}: its layout cannot be kept; edit the file itself") from None
    if not isinstance(tree, CommentedMap) or not isinstance(tree.get("cameras") or {}, dict):
        raise InputError(f"{path}: not a crowdgauge config")
    tree["cameras"] = tree.get("cameras") or CommentedMap()
    change(tree["cameras"])
    edited = io.BytesIO()
    yaml.dump(tree, edited)
    return edited.getvalue().replace(b"\n", b"\r\n" if b"\r\n" in content else b"\n")


def _update(parent: Any, key: str | int, old: Any, new: Any) -> None:
    """Touch only what differs."""
    if old == new:
        return
    present = parent.get(key) if isinstance(parent, dict) else parent[key]
    if isinstance(present, dict) and isinstance(old, dict) and isinstance(new, dict):
        node = _own(parent, key)
        for name in (name for name in old if name not in new and name in node):
            del node[name]
        for name in new:
            _update(node, name, old.get(name), new[name])
    elif isinstance(present, list) and isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        node = _own(parent, key)
        for index, pair in enumerate(zip(old, new, strict=True)):
            _update(node, index, *pair)
    else:
        parent[_key(key) if isinstance(key, str) else key] = _node(new)


def _own(parent: Any, key: str | int) -> Any:
    """The node, or a copy in its place if an alias or a merge shares it with another camera."""
    shared = parent[key].anchor.value or (
        isinstance(parent, CommentedMap) and key not in dict(parent.non_merged_items())
    )
    if shared:
        parent[key] = copy.deepcopy(parent[key])
        _drop_anchors(parent[key])
    return parent[key]


def _drop_anchors(node: Any) -> None:
    if isinstance(node, CommentedMap | CommentedSeq):
        node.yaml_set_anchor(None)
        for child in node.values() if isinstance(node, CommentedMap) else node:
            _drop_anchors(child)


def _node(value: Any) -> Any:
    if isinstance(value, dict):
        mapping = CommentedMap((_key(key), _node(item)) for key, item in value.items())
        if all(not isinstance(item, dict) for item in value.values()) and not {"polygon", "points"} & value.keys():
            mapping.fa.set_flow_style()
        return mapping
    if isinstance(value, list):
        sequence = CommentedSeq(map(_node, value))
        if not any(isinstance(item, dict) for item in value):
            sequence.fa.set_flow_style()
        return sequence
    if value is None:
        return None
    return _key(str(value) if isinstance(value, Reference) else re.sub(r"\$(?=\{\w+(:-[^}]*)?\})", "$$", value))


def _key(text: str) -> str:
    return text if re.fullmatch(r"-?\w[\w.:/-]*", text) and text not in NULLS else DoubleQuotedScalarString(text)


def _cameras(content: bytes, path: Path) -> dict[str, Any]:
    document = parse_document(content, path)
    validate(document, Site)
    data: Any = document.data
    return {name: with_defaults(camera, data.get("defaults", {})) for name, camera in data["cameras"].items()}


def _drawn(cameras: Mapping[str, Any], camera: str) -> dict[str, Any]:
    if camera not in cameras:
        raise InputError(f'the config has no camera named "{camera}"')
    return {key: cameras[camera][key] for key in DRAWN_KEYS if cameras[camera].get(key) not in (None, "", "0", [], {})}


def _as_text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _as_text(item) for key, item in value.items()}
    return list(map(_as_text, value)) if isinstance(value, list) else value if value is None else str(value)


def _revision(settings: Mapping[str, Any]) -> str:
    return checksum(repr(settings).encode())[:16]


def _save(path: Path, content: bytes) -> None:
    try:
        write_atomically(path, content)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from error
