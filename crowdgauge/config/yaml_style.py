"""New values, written as a person would write them in a config."""

import re
import sys
from typing import Any

import yaml

from crowdgauge.config.document import NULLS

ALWAYS_BLOCK = {"url", "polygon", "points", "password_hash"}  # their values are long


def inline(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{inline(key)}: {inline(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(inline, value)) + "]"
    if value is None:
        return "null"
    plain = re.fullmatch(r"-?\w([\w.:/ -]*[\w/])?", value) and value not in NULLS
    if plain and not re.search(r": |^\d+:\d", value):  # other YAML readers take 7:30 for a number
        return str(value)
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=sys.maxsize).rstrip("\n")


def is_block(value: Any) -> bool:
    if isinstance(value, dict):
        return bool(ALWAYS_BLOCK & value.keys()) or any(
            isinstance(item, dict) or is_block(item) for item in value.values()
        )
    return isinstance(value, list) and any(isinstance(item, dict) or _depth(item) > 1 for item in value)


def entry_lines(key: str | None, value: Any, column: int, step: int) -> list[str]:
    """One entry of a block mapping or, with no key, of a block sequence."""
    head = " " * column + ("-" if key is None else f"{inline(key)}:")
    if not is_block(value):
        return [f"{head} {inline(value)}"]
    if key is None:
        first, *rest = block_lines(value, column + 2, step)
        return [f"{head} {first.lstrip()}", *rest]
    return [head, *block_lines(value, column + step, step)]


def block_lines(value: Any, column: int, step: int) -> list[str]:
    entries = value.items() if isinstance(value, dict) else ((None, item) for item in value)
    return [line for key, item in entries for line in entry_lines(key, item, column, step)]


def _depth(value: Any) -> int:
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0
