"""Decoded pictures, kept on the training device."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import torch
from torch import Tensor

from counting.sizing import Rgb
from train.data.placement import Layout, layout_of
from train.data.sample import NO_HEADS, Points, Sample, load_fitted
from train.data.unlabelled import Still, load_still
from train.devices import to_device
from train.recipe import PICTURE_MEMORY_GB


@dataclass(frozen=True, slots=True, eq=False)
class HeldPicture:
    rgb: Tensor  # uint8 (rows, columns, 3), at input size
    layout: Layout


def hold(rgb: Rgb, heads_xy: Points, device: torch.device) -> HeldPicture:
    return HeldPicture(to_device(rgb, device), layout_of(rgb, heads_xy))


class PictureStore:
    """Keeps the first pictures that fit, and reads the others again each time.

    Pictures are drawn at random, so nothing would be gained by evicting one for another.
    """

    def __init__(self, device: torch.device, max_gb: float = PICTURE_MEMORY_GB) -> None:
        self.device, self.held_bytes, self._max_bytes = device, 0, max_gb * 1e9
        self._held: dict[Hashable, HeldPicture] = {}

    def labelled(self, sample: Sample) -> HeldPicture:
        key = (sample.picture, sample.input_pixels, sample.heads_xy.tobytes())  # two sources may name one set
        return self._get(key, lambda: load_fitted(sample))

    def unlabelled(self, still: Still) -> HeldPicture:
        return self._get(still, lambda: (load_still(still), NO_HEADS))

    def _get(self, key: Hashable, load: Callable[[], tuple[Rgb, Points]]) -> HeldPicture:
        if key in self._held:
            return self._held[key]
        picture = hold(*load(), self.device)
        if self.held_bytes + picture.rgb.nbytes <= self._max_bytes:
            self._held[key] = picture
            self.held_bytes += picture.rgb.nbytes
        return picture
