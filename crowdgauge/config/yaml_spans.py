"""Where each value of a YAML text lies in it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import yaml

from crowdgauge.config.document import NULLS

MERGE = "<<"
LINE_BREAK = re.compile("\r\n|[\n\r\x85\u2028\u2029]")
GAP = re.compile(r"(?:\s|#[^\r\n]*)*")  # what may stand between two tokens


@dataclass(slots=True)
class Node:
    kind: Literal["scalar", "alias", "mapping", "sequence"]
    start: int  # of its anchor, if it has one
    end: int
    value: Any  # plain data: aliases and merges are written out, and `${...}` is as it was typed
    anchor: str | None = None  # that it defines or, for an alias, names
    block: bool = False
    entries: list[Entry] = field(default_factory=list)


@dataclass(slots=True)
class Entry:
    start: int  # of its key or its dash
    lead: int  # just after its colon or its dash
    node: Node
    key: Node | None = None
    merges: bool = False


def parse_spans(text: str) -> Node | None:
    """`text` must have passed `parse_document`."""
    return _Parser(text).root()


def inherited(node: Node) -> dict[str, Any]:
    """What a mapping takes from others through `<<`."""
    merged: dict[str, Any] = {}
    for sources in (entry.node.value for entry in node.entries if entry.merges):
        for source in reversed(sources) if isinstance(sources, list) else [sources]:
            merged |= source
    return merged


def after_gap(text: str, position: int) -> int:
    return gap.end() if (gap := GAP.match(text, position)) else position


class _Parser:
    def __init__(self, text: str) -> None:
        self._text, self._anchors = text, dict[str, Any]()
        self._lines = [0, *(found.end() for found in LINE_BREAK.finditer(text)), len(text)]
        self._events: Iterator[Any] = yaml.parse(text, yaml.CBaseLoader)

    def root(self) -> Node | None:
        return next((self._node(event) for event in self._events if isinstance(event, yaml.NodeEvent)), None)

    def _at(self, mark: Any) -> int:
        return int(self._lines[mark.line] + mark.column)

    def _node(self, event: Any) -> Node:
        start, end = self._at(event.start_mark), self._at(event.end_mark)
        if isinstance(event, yaml.AliasEvent):
            return Node("alias", start, end, self._anchors[str(event.anchor)], event.anchor)
        if isinstance(event, yaml.ScalarEvent):
            value = None if event.value in NULLS and not event.style else event.value
            node = Node("scalar", start, start + len(self._text[start:end].rstrip()), value, event.anchor)
        else:
            is_mapping = isinstance(event, yaml.MappingStartEvent)
            node = Node("mapping" if is_mapping else "sequence", start, end, None, event.anchor, not event.flow_style)
            self._fill(node)
        if node.anchor:
            self._anchors[node.anchor] = node.value
        return node

    def _fill(self, node: Node) -> None:
        position = node.start + (len(node.anchor) + 1 if node.anchor else 0)
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            first = self._node(event)
            if node.kind == "mapping":
                merges = first.value == MERGE and not getattr(event, "style", None)
                first.value = getattr(event, "value", first.value)  # a key is text, even "null"
                lead = after_gap(self._text, first.end) + 1
                entry = Entry(first.start, lead, self._node(next(self._events)), first, merges)
            else:
                start = after_gap(self._text, position) if node.block else first.start
                entry = Entry(start, start + 1 if node.block else start, first)
            node.entries.append(entry)
            position = entry.node.end
        node.end = position if node.block else self._at(event.end_mark)
        if node.kind == "sequence":
            node.value = [entry.node.value for entry in node.entries]
        else:
            own = {entry.key.value: entry.node.value for entry in node.entries if entry.key and not entry.merges}
            node.value = inherited(node) | own
