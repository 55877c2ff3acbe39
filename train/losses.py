"""How wrong a density map is."""

import torch
from torch import Tensor
from torch.nn import functional

# Block side in cells, and its weight. Cells teach where heads are; blocks teach how many.
POISSON_SCALES = ((1, 1.0), (4, 0.5), (16, 0.5))
COUNT_WEIGHT = 0.25


def counting_loss(density: Tensor, target: Tensor) -> Tensor:
    """One loss per crop: Poisson deviance at three scales, plus the error of the crop's count.

    Poisson's optimum is the mean, so a doubtful head still counts in part. An L1 loss on small
    blocks settles on the median, which is zero for a doubtful head, and reads low.
    """
    loss = COUNT_WEIGHT * (density - target).sum((1, 2)).abs()
    for side, weight in POISSON_SCALES:
        counted, true = (
            functional.avg_pool2d(cells[:, None], side, ceil_mode=True, divisor_override=1)
            for cells in (density, target)
        )
        deviance = counted - true + torch.xlogy(true, true) - true * torch.log(counted + 1e-8)
        loss = loss + weight * deviance.sum((1, 2, 3))
    return loss
