"""crowdgauge: a crowd monitor for stations and malls."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from counting.counter import Count, Counter
    from counting.errors import InputError

__all__ = ["Count", "Counter", "InputError"]


def __getattr__(name: str) -> object:
    """Import on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("counting.counter"), name)
