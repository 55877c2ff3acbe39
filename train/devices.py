"""Where training runs: a CPU or a GPU, alone or as one of torchrun's processes."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, distributed

from counting.cores import usable_cores
from counting.memory import keep_freed_memory


def rank() -> int:
    return int(os.environ.get("RANK", 0))


def set_up_device(threads: int | None) -> torch.device:
    torch.set_num_threads(threads or max(1, usable_cores() // int(os.environ.get("LOCAL_WORLD_SIZE", 1))))
    keep_freed_memory()
    device = torch.device("cpu")
    if torch.cuda.is_available():
        device = torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
        torch.cuda.set_device(device)
    if "RANK" in os.environ and not distributed.is_initialized():
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    return device


def to_device(array: NDArray[Any], device: torch.device) -> Tensor:
    """Doubles become floats. The host does not wait for the work that the device has queued."""
    array = np.require(array, np.float32 if array.dtype == np.float64 else None, ["C", "W"])
    on_host = torch.from_numpy(array)
    return (on_host.pin_memory() if device.type == "cuda" else on_host).to(device, non_blocking=True)


def mixed_precision(device: torch.device) -> torch.autocast:
    """BF16 where the hardware has it. Unlike FP16, it needs no loss scaling."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device.type, torch.bfloat16, enabled=native)


def average_gradients(parameters: Iterable[Tensor]) -> None:
    """Over torchrun's processes, in one exchange."""
    if distributed.is_initialized():
        gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
        flat = torch.cat([gradient.flatten() for gradient in gradients])
        distributed.all_reduce(flat)
        for gradient, summed in zip(gradients, flat.split([gradient.numel() for gradient in gradients]), strict=True):
            gradient.copy_(summed.view(gradient.shape) / distributed.get_world_size())


def of_first_process(value: float, device: torch.device) -> float:
    if not distributed.is_initialized():
        return value
    shared = torch.tensor(value, dtype=torch.float64, device=device)
    distributed.broadcast(shared, src=0)
    return shared.item()


def wait_for_all() -> None:
    if distributed.is_initialized():
        distributed.barrier()
