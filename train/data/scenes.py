"""The scenes that an adapted model must not forget."""

from collections.abc import Sequence
from dataclasses import dataclass

from counting.sizing import Rgb


@dataclass(frozen=True, slots=True)
class Scenes:
    """Pictures at input size. Any will do, since the base model says what is in them."""

    near: Sequence[Rgb] = ()  # crowds whose heads can be told apart
    distant: Sequence[Rgb] = ()  # crowds that are little more than a texture
    empty: Sequence[Rgb] = ()
