"""YAML as plain data, with the line of every key.

Every scalar stays text until the schema says what it is, so that a password 012345, a camera named
"on" and a time 22:00 mean what they look like.
"""

import os
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from counting.errors import InputError

Location = tuple[str | int, ...]

MAX_BYTES = 16 * 2**20
MAX_VALUES = 1_000_000
DEEPEST = 32
NULLS = ("", "~", "null")
REFERENCE = re.compile(r"\$(\$)?\{(\w+)(?::-([^}]*))?\}")


@dataclass(slots=True)
class Document:
    path: Path
    data: object = None
    lines: dict[Location, int] = field(default_factory=dict)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if len(content) > MAX_BYTES:
        raise InputError(f"{path}: too large; the limit is {MAX_BYTES // 2**20} MB")
    return content


def parse_document(content: bytes, path: Path, only: Collection[str] = ()) -> Document:
    """With `only`, the other top-level keys are not read, and so need no variables."""
    document = Document(path)
    try:
        if root := _compose(content, document):
            if _size(root, {}, document) > MAX_VALUES:
                raise InputError(f"{path}: too large; with its aliases written out it has over {MAX_VALUES:,} values")
            if only and isinstance(root, yaml.MappingNode):
                root.value = [(key, value) for key, value in root.value if str(key.value) in only]
            document.data = _plain(root, (), document)
    except yaml.MarkedYAMLError as error:  # whose own text quotes the line, password and all
        mark = error.context_mark if error.context_mark and "scanning" in str(error.context) else error.problem_mark
        line = mark.line if mark else 0
        hint = _hint(b"".join(content.splitlines()[max(line - 1, 0) : line + 1]))
        raise InputError(f"{path}:{line + 1}: not valid YAML: {error.problem}; {hint}") from None
    except yaml.YAMLError:
        raise InputError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    return document


def _hint(lines: bytes) -> str:
    """From the line that the parser names and the one before it, where a mistake often lies."""
    if b"\t" in lines:
        return "indent with spaces, not tabs"
    if "\N{NO-BREAK SPACE}".encode() in lines:
        return "replace the no-break spaces on this line or the one before, which come from copying a web page"
    if b"```" in lines:
        return "remove the lines of backticks that were copied with the example"
    return 'check the indentation, and put quotes around values with ": " or a leading symbol'


def _compose(content: bytes, document: Document) -> yaml.Node | None:
    depth = 0
    for event in yaml.parse(content, yaml.CBaseLoader):  # composing recurses in C, and would crash instead
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > DEEPEST:
            raise InputError(f"{document.path}: nested more than {DEEPEST} deep")
    return yaml.compose(content, yaml.CBaseLoader)


def _size(node: yaml.Node, known: dict[int, int], document: Document, depth: int = 0) -> int:
    if depth > DEEPEST:
        raise _error(document, node, f"nested more than {DEEPEST} deep, or an alias contains itself")
    if isinstance(node, yaml.ScalarNode):
        return 1
    if id(node) not in known:
        children = [value for _, value in node.value] if isinstance(node, yaml.MappingNode) else node.value
        known[id(node)] = 1 + sum(_size(child, known, document, depth + 1) for child in children)
    return known[id(node)]


def _plain(node: yaml.Node, at: Location, document: Document) -> object:
    document.lines.setdefault(at, node.start_mark.line + 1)
    if not node.tag.startswith("tag:yaml.org"):
        raise _error(document, node, 'a value that starts with "!" needs quotes')
    if isinstance(node, yaml.SequenceNode):
        return [_plain(item, (*at, index), document) for index, item in enumerate(node.value)]
    if isinstance(node, yaml.MappingNode):
        return _mapping(node, at, document)
    assert isinstance(node, yaml.ScalarNode)
    if node.value in NULLS and not node.style:
        return None
    try:
        return REFERENCE.sub(_substitute, node.value) if "$" in node.value else node.value
    except KeyError as error:
        raise _error(document, node, f"the environment variable {error.args[0]} is not set") from None


def _mapping(node: yaml.MappingNode, at: Location, document: Document) -> dict[str, object]:
    merged: dict[str, object] = {}
    own: dict[str, object] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _error(document, key, 'a key must be text; a value that starts with "{" or "[" needs quotes')
        if key.value == "<<" and not key.style:
            for source in reversed(value.value if isinstance(value, yaml.SequenceNode) else [value]):
                if not isinstance(source, yaml.MappingNode):
                    raise _error(document, key, '"<<" takes a mapping')
                merged |= _mapping(source, at, document)
        elif key.value in own:
            raise _error(
                document, key, f'"{key.value}" is already on line {document.lines[*at, key.value]}; rename one'
            )
        else:
            document.lines[*at, key.value] = key.start_mark.line + 1
            own[key.value] = _plain(value, (*at, key.value), document)
    return merged | own


def _substitute(reference: re.Match[str]) -> str:
    escaped, name, default = reference.groups()
    if escaped:
        return reference[0][1:]
    return os.environ[name] if default is None else os.environ.get(name) or default


def _error(document: Document, node: yaml.Node, message: str) -> InputError:
    return InputError(f"{document.path}:{node.start_mark.line + 1}: {message}")
