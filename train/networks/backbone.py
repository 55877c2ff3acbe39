"""Three levels of features from a timm convolutional network."""

import copy
from collections.abc import Callable, Iterator

import timm
import torch
from torch import Tensor, nn

from counting.errors import InputError
from train.networks.hub import timm_network

Restyle = Callable[[Tensor], Tensor]


class Backbone(nn.Module):
    """The network's modules in order, up to the deepest level; whatever follows is dropped."""

    def __init__(self, name: str, levels: tuple[str, ...], pretrained: bool, without_stride: str | None = None) -> None:
        super().__init__()
        if not timm.is_model(name):
            raise InputError(f'network.backbone: timm has no model "{name}"')
        whole = timm_network(name, pretrained)
        self.normalisation: tuple[tuple[float, ...], ...] = tuple(
            timm.data.resolve_model_data_config(whole)[key] for key in ("mean", "std")
        )
        units = dict(_in_sequence(whole))
        self._names = list(units)
        self._frozen = 0
        self._ends = [self._positions(level)[-1] for level in levels]
        self.units = nn.ModuleList(list(units.values())[: max(self._ends) + 1])
        for position in self._positions(without_stride) if without_stride else ():
            for layer in list(units.values())[position].modules():  # the shortcut's too
                if isinstance(layer, nn.Conv2d):
                    layer.stride = (1, 1)
        with torch.no_grad():
            probe = self.eval()(torch.zeros(1, 3, 64, 64))
        self.channels = [level.shape[1] for level in probe]
        self.strides = [64 // level.shape[2] for level in probe]
        self.train()

    def forward(self, pixels: Tensor, restyle: Restyle | None = None) -> list[Tensor]:
        """`restyle` changes what the frozen layers hand on."""
        levels = {}
        for position, unit in enumerate(self.units):
            pixels = unit(pixels)
            if restyle is not None and position == self._frozen - 1:
                pixels = restyle(pixels)
            if position in self._ends:
                levels[position] = pixels
        return [levels[end] for end in self._ends]

    def freeze_through(self, module: str) -> None:
        """Stop the layers up to `module` from learning. They hold the largest maps, so this saves the most time."""
        self._freeze(self._positions(module)[-1] + 1)

    def freeze_before_stride(self, stride: int) -> None:
        """The same for the layers whose maps are finer than `stride`, whatever their names."""
        pixels, finer = torch.zeros(1, 3, 64, 64, device=next(self.parameters()).device), 0
        with torch.no_grad():
            for unit in copy.deepcopy(self.units).eval():
                pixels = unit(pixels)
                if pixels.shape[2] > 64 // stride:
                    finer += 1
        self._freeze(finer)

    def _freeze(self, units: int) -> None:
        self._frozen = units
        self.units[: self._frozen].requires_grad_(False)
        self.train(self.training)

    def train(self, mode: bool = True) -> Backbone:
        super().train(mode)
        if mode:
            self.units[: self._frozen].eval()
        return self

    def _positions(self, module: str) -> list[int]:
        found = [index for index, name in enumerate(self._names) if f"{name}.".startswith(f"{module}.")]
        if not found:
            raise InputError(f'the backbone has no module "{module}"; it has {", ".join(self._names)}')
        return found


def _in_sequence(module: nn.Module, prefix: str = "") -> Iterator[tuple[str, nn.Module]]:
    for name, child in module.named_children():
        if type(child) is nn.Sequential:
            yield from _in_sequence(child, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", child
