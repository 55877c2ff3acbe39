"""Decoded pictures, kept on the training device."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, replace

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
    teacher_density: Tensor | None = None  # (rows, columns, 1), in people per pixel of `rgb`
    teacher_features: Tensor | None = None

    @property
    def nbytes(self) -> int:
        return sum(each.nbytes for each in (self.rgb, self.teacher_density, self.teacher_features) if each is not None)


def hold(rgb: Rgb, heads_xy: Points, device: torch.device) -> HeldPicture:
    return HeldPicture(to_device(rgb, device), layout_of(rgb, heads_xy))


def _hold_sample(sample: Sample, device: torch.device) -> HeldPicture:
    picture = hold(*load_fitted(sample), device)
    if (density := sample.teacher_density) is not None:
        per_pixel = density[..., None] * (density.size / picture.layout.size_xy.prod())
        picture = replace(picture, teacher_density=to_device(per_pixel, device))
    if sample.teacher_features is not None:
        picture = replace(picture, teacher_features=to_device(sample.teacher_features, device))
    return picture


class PictureStore:
    """Keeps the first pictures that fit, and reads the others again each time.

    Pictures are drawn at random, so nothing would be gained by evicting one for another.
    """

    def __init__(self, device: torch.device, max_gb: float = PICTURE_MEMORY_GB) -> None:
        self.device, self.held_bytes, self._max_bytes = device, 0, max_gb * 1e9
        self._held: dict[Hashable, HeldPicture] = {}

    def labelled(self, sample: Sample) -> HeldPicture:
        key = (sample.picture, sample.input_pixels, sample.heads_xy.tobytes())  # two sources may name one set
        return self._get(key, lambda: _hold_sample(sample, self.device))

    def unlabelled(self, still: Still) -> HeldPicture:
        return self._get(still, lambda: hold(load_still(still), NO_HEADS, self.device))

    def _get(self, key: Hashable, load: Callable[[], HeldPicture]) -> HeldPicture:
        if key in self._held:
            return self._held[key]
        picture = load()
        if self.held_bytes + picture.nbytes <= self._max_bytes:
            self._held[key] = picture
            self.held_bytes += picture.nbytes
        return picture
