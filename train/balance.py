"""Steering whole pictures to read right. A network that is trained on crops alone misses by about 5%."""

from collections.abc import Sequence

import numpy as np
from torch import nn

from counting.sizing import Rgb
from train.validation import density_of

EVERY_STEPS, RATE = 10, 0.1
MAX_ERROR_SHARE = 0.3


class Balance:
    """`gain` is for the crops' targets. Now and then one picture is counted whole, and its error moves the gain."""

    def __init__(self, pictures: Sequence[tuple[Rgb, float]], gains: tuple[float, float]) -> None:
        self.gain, self._gains = max(1.0, gains[0]), gains
        self._pictures = [pictures[index] for index in np.random.default_rng(0).permutation(len(pictures))]
        self._usual = sum(people for _, people in pictures) / max(len(pictures), 1) + 1

    def follow(self, network: nn.Module, step: int) -> None:
        if self._pictures and step % EVERY_STEPS == 0:
            rgb, people = self._pictures[step // EVERY_STEPS % len(self._pictures)]
            short = (people - density_of(network, rgb).sum()) / self._usual
            change = RATE * np.clip(short, -MAX_ERROR_SHARE, MAX_ERROR_SHARE)
            self.gain = float(np.clip(self.gain + change, *self._gains))
