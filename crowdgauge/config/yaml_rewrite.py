"""Making a YAML text say something else, by changing only the characters of what differs."""

import re
from collections.abc import Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from crowdgauge.config.document import Location
from crowdgauge.config.yaml_spans import Entry, Node, inherited
from crowdgauge.config.yaml_splices import Added, Splices
from crowdgauge.config.yaml_style import inline, is_block

Renames = Mapping[Location, str]  # the new name of the key at each old location


def rewrite(text: str, root: Node, wanted: Any, renames: Renames) -> str:
    splices = Splices(text)
    _Rewriter(splices, renames).visit(Entry(root.start, root.start, root), wanted, (), in_block=False)
    return splices.result()


class _Rewriter:
    """An edit to a node with an anchor must not reach its aliases, so the anchor moves to the first of them."""

    def __init__(self, splices: Splices, renames: Renames) -> None:
        self._splices, self._renames = splices, renames
        self._aliased = set(re.findall(r"\*([\w-]+)", splices.text))
        self._defined: set[str] = set()

    def visit(self, entry: Entry, wanted: Any, at: Location, in_block: bool) -> None:
        node, same = entry.node, entry.node.value == wanted
        fits = node.kind != "scalar" and isinstance(wanted, dict if node.kind == "mapping" else list)
        if node.kind == "alias":
            self._visit_alias(entry, wanted, in_block)
        elif not same and (not fits or (not node.entries and in_block and is_block(wanted))):
            self._splices.replace(entry, wanted, in_block)
        else:
            self._visit_inside(entry, wanted, at)

    def _visit_inside(self, entry: Entry, wanted: Any, at: Location) -> None:
        node = entry.node
        if node.anchor and node.value == wanted:
            self._defined.add(node.anchor)
        elif node.anchor in self._aliased:
            self._drop_anchor(node)
        if node.kind == "mapping":
            self._visit_mapping(entry, wanted, at)
        elif node.kind == "sequence":
            self._visit_sequence(entry, wanted, at)

    def _visit_alias(self, entry: Entry, wanted: Any, in_block: bool) -> None:
        name = str(entry.node.anchor)
        if entry.node.value != wanted:
            self._splices.replace(entry, wanted, in_block)
        elif name not in self._defined:
            self._splices.replace(entry, wanted, in_block, name)
            self._defined.add(name)

    def _drop_anchor(self, node: Node) -> None:
        spaced = self._splices.text[node.start - 1] == " "
        self._splices.put(node.start - spaced, node.start + len(str(node.anchor)) + 1)

    def _visit_mapping(self, owner: Entry, wanted: dict[str, Any], at: Location) -> None:
        node, merged = owner.node, inherited(owner.node)
        merges_stay = merged.keys() <= wanted.keys()
        kept, own = [], set()
        for entry in node.entries:
            assert entry.key
            old = entry.key.value
            name = self._renames.get((*at, old), old)
            taken = name == old and any(place[:-1] == at and new == old for place, new in self._renames.items())
            kept.append(merges_stay if entry.merges else name in wanted and not taken)
            if kept[-1]:
                own.add(name)
                if name != old:
                    self._splices.put(entry.key.start, entry.key.end, inline(name))
                self.visit(entry, entry.node.value if entry.merges else wanted[name], (*at, old), node.block)
        given = {name for name, value in merged.items() if merges_stay and wanted[name] == value}
        added: list[Added] = [(name, value) for name, value in wanted.items() if name not in own and name not in given]
        if added or not all(kept):
            self._splices.rearrange(owner, kept, {len(kept): added} if added else {})

    def _visit_sequence(self, owner: Entry, wanted: list[Any], at: Location) -> None:
        node = owner.node
        pairs = dict(_pairs([repr(item) for item in node.value], [repr(item) for item in wanted]))
        added: dict[int, list[Added]] = {}
        position = 0
        for index, item in enumerate(wanted):
            if index in pairs:
                self.visit(node.entries[pairs[index]], item, (*at, pairs[index]), node.block)
                position = pairs[index] + 1
            else:
                added.setdefault(position, []).append((None, item))
        if added or len(pairs) < len(node.entries):
            self._splices.rearrange(owner, [index in pairs.values() for index in range(len(node.entries))], added)


def _pairs(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, int]]:
    """The place in `new` and in `old` of each item that stays, changed or not, so that its comments stay with it."""
    if old == new:
        yield from ((index, index) for index in range(len(old)))
        return
    for _, i, old_end, j, new_end in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        while i < old_end and j < new_end:
            spare = (old_end - i) - (new_end - j)
            options = [(i + skip, j) if spare > 0 else (i, j + skip) for skip in range(abs(spare) + 1)]
            if spare:
                i, j = max(options, key=lambda pair: SequenceMatcher(None, old[pair[0]], new[pair[1]]).ratio())
            yield j, i
            i, j = i + 1, j + 1
