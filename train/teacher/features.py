"""What the teacher sees in each part of a picture, for a smaller network to imitate."""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from counting.sizing import Rgb
from train.data.sample import FEATURE_CHANNELS, FEATURE_STRIDE, Features
from train.devices import mixed_precision, to_device
from train.teacher.loading import WINDOWS_AT_ONCE, load_teacher
from train.teacher.network import TeacherNetwork
from train.teacher.runtime import teacher_bundle
from train.teacher.windows import CELLS, blend_windows


def teacher_features(fitted: Rgb) -> Features:
    cells = (fitted.shape[0] // FEATURE_STRIDE, fitted.shape[1] // FEATURE_STRIDE)
    blended = torch.from_numpy(blend_windows(fitted, _of_windows))
    pooled = functional.interpolate(blended[None], size=cells, mode="area")[0]
    return np.asarray(functional.normalize(pooled, dim=0).permute(1, 2, 0).contiguous().half())


@torch.no_grad()
def _of_windows(windows: Rgb) -> Features:
    network, projection = _teacher()
    with mixed_precision(projection.device):
        batches = to_device(windows, projection.device).split(WINDOWS_AT_ONCE)
        tokens = torch.cat([network.last_tokens(batch) for batch in batches])
    projected = (tokens.float() @ projection).permute(0, 3, 1, 2)
    return np.asarray(functional.interpolate(projected, size=CELLS, mode="bilinear").cpu())


@cache
def _teacher() -> tuple[TeacherNetwork, Tensor]:
    """A random projection keeps the angles between tokens. Unlike principal components, it depends on no pictures."""
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    network = load_teacher(teacher_bundle()).to(device)
    return network, to_device(np.random.default_rng(0).normal(size=(network.vit.embed_dim, FEATURE_CHANNELS)), device)
