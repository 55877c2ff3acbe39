"""Weight interpolation: giving back part of an adaptation, so that other scenes read as they did."""

import copy
import logging
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from torch import nn

from counting.sizing import Rgb
from train.validation import density_of

log = logging.getLogger(__name__)

SHARES_KEPT = (1, 0.85, 0.7, 0.5, 0.3, 0.15)
PACKED_RANGE, MAX_FALSE_POSITIVES = (0.965, 1.045), 0.4  # just inside what the gate lets through


def interpolate_weights(network: nn.Module, base: nn.Module, checks: Sequence[tuple[Rgb, Rgb]]) -> float:
    """Moves the weights back toward the base model's until packed and empty scenes read as they did.

    Returns the share of the change that is kept.
    """

    def reading(model: nn.Module) -> NDArray[np.float64]:
        return np.asarray(np.mean([[density_of(model, rgb).sum() for rgb in pair] for pair in checks], axis=0))

    if not checks:
        return 1
    packed, empty = reading(base)
    learned = copy.deepcopy(network.state_dict())
    for share in SHARES_KEPT:
        blend = {name: was + share * (learned[name] - was) for name, was in base.state_dict().items()}
        network.load_state_dict(blend)
        now_packed, now_empty = reading(network)
        log.debug("with %g of the change: packed x%.3f, empty %+.2f", share, now_packed / packed, now_empty - empty)
        if PACKED_RANGE[0] <= now_packed / packed <= PACKED_RANGE[1] and now_empty <= empty + MAX_FALSE_POSITIVES:
            break
    return share
