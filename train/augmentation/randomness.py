"""Random values on the device, from one seed."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from train.devices import to_device


class Randomness:
    """Choices are made on the host, so that it never waits for the device. Only noise is drawn on the device."""

    def __init__(self, seed: list[int], device: torch.device) -> None:
        self.host, self.device = np.random.default_rng(seed), device
        self._noise = torch.Generator(device).manual_seed(int(self.host.integers(2**63)))

    def choose(self, crops: int, share: float) -> Tensor:
        """The positions of about a `share` of the crops."""
        return to_device(np.flatnonzero(self.host.random(crops) < share), self.device)

    def uniform(self, crops: int, low: float, high: float, channels: int = 1) -> Tensor:
        """Like those below, a value for each crop, shaped to multiply the crops."""
        return to_device(self.host.uniform(low, high, (crops, channels, 1, 1)), self.device)

    def normal(self, crops: int, deviation: float, channels: int = 1) -> Tensor:
        return to_device(self.host.normal(0, deviation, (crops, channels, 1, 1)), self.device)

    def coin(self, crops: int, chance: float) -> Tensor:
        """1 with this chance, and otherwise 0."""
        return (self.uniform(crops, 0, 1) < chance).float()

    def noise(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self._noise, device=self.device)

    def hills(self, crops: int, side: int, across: int = 3) -> Tensor:
        """A smooth field for each crop, with a deviation of about 1."""
        coarse = functional.interpolate(self.noise(crops, 1, across, across), size=32, mode="bicubic")
        return functional.interpolate(coarse, size=side, mode="bilinear")
