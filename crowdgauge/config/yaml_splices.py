"""Cuts and insertions in a YAML text, which leave the characters around them alone."""

import re
from collections.abc import Sequence
from typing import Any

from crowdgauge.config.yaml_spans import Entry, Node, after_gap
from crowdgauge.config.yaml_style import block_lines, entry_lines, inline, is_block

Added = tuple[str | None, Any]  # a key, which a sequence's item lacks, and a value


class Splices:
    """Positions are those of the original text, which must end with a line break."""

    def __init__(self, text: str) -> None:
        self.text, self._splices = text, list[tuple[int, int, str]]()
        self._newline = "\r\n" if "\r\n" in text else "\n"
        self._step = len(first[1]) if (first := re.search(r"^( +)[^\s#]", text, re.MULTILINE)) else 2

    def result(self) -> str:
        parts, position = [], 0
        for start, end, new in sorted(self._splices, key=lambda splice: splice[:2]):
            parts += [self.text[position:start], new]
            position = max(position, end)
        return "".join([*parts, self.text[position:]])

    def put(self, start: int, end: int, new: str = "") -> None:
        self._splices.append((start, end, new))

    def replace(self, entry: Entry, value: Any, in_block: bool, anchor: str | None = None) -> None:
        """A comment on the key's line stays there."""
        node, prefix = entry.node, f" &{anchor}" if anchor else ""
        unfold = in_block and is_block(value)
        written = prefix if unfold else f"{prefix} {inline(value)}"
        if "\n" in self.text[entry.lead : node.start] or (node.block and not self._shares_line(entry, node.entries[0])):
            self.put(entry.lead, self._after_anchor(entry), written)
            self.put(self._line_end(entry.lead), self._line_end(node.end))
        elif unfold or node.start == node.end or node.block:
            self.put(entry.lead, node.end, written)
        else:
            self.put(node.start, node.end, written.lstrip())
        if opening := re.match(r"[\[{]( +#[^\r\n]*)", self.text[node.start : node.end]):
            position = self._line_end(node.end) - len(self._newline)
            self.put(position, position, opening[1])
        if unfold:
            lines = block_lines(value, self._column(entry.start) + self._step, self._step)
            self._put_lines(self._line_end(node.end), lines)

    def rearrange(self, owner: Entry, kept: Sequence[bool], added: dict[int, list[Added]]) -> None:
        """Remove the entries that are not `kept`, and put `added[n]` before entry n."""
        node = owner.node
        if not node.block:
            self._rearrange_flow(node, kept, added)
            return
        column = self._column(node.entries[0].start)
        for entry in (entry for entry, stays in zip(node.entries, kept, strict=True) if not stays):
            self._remove_lines(entry)
        for index, new in added.items():
            position = self._after(node.entries[index - 1]) if index else self._line_end(owner.lead)
            self._put_lines(position, [line for each in new for line in entry_lines(*each, column, self._step)])
        if not any(kept) and not added:
            position = self._after_anchor(owner)
            self.put(position, position, " {}" if node.kind == "mapping" else " []")

    def _rearrange_flow(self, node: Node, kept: Sequence[bool], added: dict[int, list[Added]]) -> None:
        def written(index: int) -> list[str]:
            return [inline(v) if key is None else f"{inline(key)}: {inline(v)}" for key, v in added.get(index, [])]

        if first := written(0):
            position = node.entries[0].start if node.entries else node.end - 1
            more_follow = any(kept) or len(added) > 1
            self.put(position, position, ", ".join(first) + (", " if more_follow else ""))
        for index, entry in enumerate(node.entries):
            end, new = entry.node.end, written(index + 1)
            more_follow = any(kept[index + 1 :]) or any(later > index + 1 for later in added)
            own_lines = self._starts_line(entry.start) and re.fullmatch(r"\s*,?\s*(#.*\s*)?", self._rest_of_line(end))
            self._set_comma(end, kept[index] and bool(new or more_follow))
            if not kept[index] and own_lines:
                self._remove_lines(entry)
            elif not kept[index]:
                self.put(entry.start, end)
            joined = ", ".join(new) + ("," if more_follow else "")
            if new and own_lines:
                self._put_lines(self._line_end(end), [" " * self._column(entry.start) + joined])
            elif new:
                position = comma + 1 if kept[index] and self.text[comma := after_gap(self.text, end)] == "," else end
                self.put(position, position, f" {joined}" if kept[index] else joined + " " * more_follow)

    def _set_comma(self, end: int, wanted: bool) -> None:
        position = after_gap(self.text, end)
        comma = re.compile(r",( +(?=[^\s#]))?").match(self.text, position)
        if wanted and not comma:
            self.put(end, end, ",")
        elif comma and not wanted:
            self.put(*comma.span())

    def _remove_lines(self, entry: Entry) -> None:
        """A comment above may be a heading, so it stays. An empty line keeps it apart from the next entry."""
        start, end = self._line_start(entry.start), self._line_end(entry.node.end)
        if not self._starts_line(entry.start):
            self.put(entry.start, end, self._newline)
            return
        above = self.text[self._line_start(start - 1) : start] if start else ""
        self.put(start, end, self._newline if above.lstrip().startswith("#") else "")

    def _after(self, entry: Entry) -> int:
        """The end of its lines, with the comments that are indented beneath it."""
        beneath = re.compile(rf"(\s*^ {{{self._column(entry.start) + 1},}}#.*\n)*", re.MULTILINE)
        position = self._line_end(entry.node.end)
        return found.end() if (found := beneath.match(self.text, position)) else position

    def _put_lines(self, position: int, lines: Sequence[str]) -> None:
        self.put(position, position, "".join(line + self._newline for line in lines))

    def _after_anchor(self, entry: Entry) -> int:
        node = entry.node
        on_this_line = "\n" not in self.text[entry.lead : node.start]
        return node.start + len(node.anchor) + 1 if node.anchor and on_this_line else entry.lead

    def _shares_line(self, entry: Entry, child: Entry) -> bool:
        return "\n" not in self.text[entry.lead : child.start]

    def _starts_line(self, position: int) -> bool:
        return not self.text[self._line_start(position) : position].strip()

    def _rest_of_line(self, position: int) -> str:
        return self.text[position : self._line_end(position)]

    def _line_start(self, position: int) -> int:
        return self.text.rfind("\n", 0, position) + 1

    def _line_end(self, position: int) -> int:
        return self.text.index("\n", position) + 1

    def _column(self, position: int) -> int:
        return position - self._line_start(position)
