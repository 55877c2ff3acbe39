"""A run's whole state in one safetensors file, so that nothing is ever unpickled."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save
from torch import Tensor, nn
from torch.optim import Optimizer

from counting.errors import InputError
from counting.files import write_atomically

FORMAT = "1"


@dataclass(slots=True)
class TrainingState:
    network: nn.Module
    average: nn.Module  # of the recent weights; this is what is validated and exported
    optimizers: list[Optimizer]
    step: int = 0
    seconds: float = 0
    cpu_seconds: float = 0

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    def effort(self) -> dict[str, object]:
        """For a model card."""
        return {"steps": self.step, "device": self.device.type, "cpu_hours": round(self.cpu_seconds / 3600, 2)}

    def save(self, path: Path, recipe_digest: str) -> None:
        groups = {"network": self.network.state_dict(), "average": self.average.state_dict()}
        for number, optimizer in enumerate(self.optimizers):
            groups |= {f"optimizer{number}:{key}": state for key, state in optimizer.state_dict()["state"].items()}
        tensors = {
            f"{group}/{name}": tensor.contiguous()
            for group, members in groups.items()
            for name, tensor in members.items()
        }
        facts = {"format": FORMAT, "recipe": recipe_digest, "step": str(self.step), "cpu": str(self.cpu_seconds)}
        write_atomically(path, save(tensors, facts | {"seconds": str(self.seconds)}))

    def restore(self, path: Path, recipe_digest: str) -> None:
        try:
            with safe_open(path, "pt") as file:
                facts = file.metadata() or {}
        except SafetensorError as error:
            raise InputError(f"{path}: not a checkpoint ({error}); delete it to start again") from error
        if facts.get("recipe") != recipe_digest:
            raise InputError(f'{path} belongs to another recipe; give this one a new "out", or delete that file')
        groups = read_groups(path)
        self.network.load_state_dict(groups["network"])
        self.average.load_state_dict(groups["average"])
        for number, optimizer in enumerate(self.optimizers):
            prefix = f"optimizer{number}:"
            state = {int(key.removeprefix(prefix)): value for key, value in groups.items() if key.startswith(prefix)}
            optimizer.load_state_dict(optimizer.state_dict() | {"state": state})
            _match_layouts(optimizer)
        self.step, self.cpu_seconds = int(facts["step"]), float(facts["cpu"])
        self.seconds = float(facts.get("seconds", 0))  # older checkpoints have none


def _match_layouts(optimizer: Optimizer) -> None:
    """A file's tensors are contiguous, and a fused optimiser takes them to be laid out as their parameters are."""
    for parameter, state in optimizer.state.items():
        for name, tensor in state.items():
            if tensor.shape == parameter.shape:
                state[name] = torch.empty_like(parameter).copy_(tensor)


def read_groups(path: Path) -> dict[str, dict[str, Tensor]]:
    groups: dict[str, dict[str, Tensor]] = defaultdict(dict)
    for key, tensor in load_file(path).items():
        group, name = key.split("/")
        groups[group][name] = tensor
    return groups
