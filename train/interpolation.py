"""Weight interpolation: giving back part of an adaptation, so that other scenes read as they did."""

import copy
from collections.abc import Sequence
from statistics import fmean

from torch import nn

from counting.sizing import Rgb
from train.data.scenes import Scenes
from train.validation import density_of

SHARES_KEPT = (1, 0.85, 0.7, 0.5, 0.3, 0.15)
# Just inside what the gate lets through.
NEAR_RANGE, MIN_DISTANT, MAX_FALSE_POSITIVES = (0.965, 1.045), 0.97, 0.4


def interpolate_weights(network: nn.Module, base: nn.Module, checks: Scenes, most: float = 1) -> float:
    """Moves the weights back toward the base model's until packed and empty scenes read as they did.

    Returns the share of the change that is kept, which is `most` at most.
    """
    if not checks.near:
        return 1
    base_near, base_distant, base_empty = (
        _mean_count(base, pictures) for pictures in (checks.near, checks.distant, checks.empty)
    )
    learned = copy.deepcopy(network.state_dict())
    for share in (each for each in SHARES_KEPT if each <= most):
        blend = {name: was + share * (learned[name] - was) for name, was in base.state_dict().items()}
        network.load_state_dict(blend)
        if (
            _mean_count(network, checks.distant) >= MIN_DISTANT * base_distant
            and NEAR_RANGE[0] * base_near <= _mean_count(network, checks.near) <= NEAR_RANGE[1] * base_near
            and _mean_count(network, checks.empty) <= base_empty + MAX_FALSE_POSITIVES
        ):
            break
    return share


def _mean_count(network: nn.Module, pictures: Sequence[Rgb]) -> float:
    return fmean(density_of(network, rgb).sum() for rgb in pictures)
