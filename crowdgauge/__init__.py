"""crowdgauge: a crowd monitor for stations and malls."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from counting.errors import InputError
    from crowdgauge.counter import Count, Counter

__all__ = ["Count", "Counter", "InputError"]


def __getattr__(name: str) -> object:
    """Import on first use, so that the command line starts quickly."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module("counting.errors" if name == "InputError" else "crowdgauge.counter"), name)
