"""How wrong density maps are. A counting loss gives one value per crop."""

import torch
from torch import Tensor
from torch.nn import functional

# Block side in cells, and its weight. Cells teach where heads are; blocks teach how many.
POISSON_SCALES = ((1, 1.0), (4, 0.5), (16, 0.5))
COUNT_WEIGHT = 0.25
TARGET_SCALE, CONSISTENCY_WEIGHT, CONSISTENCY_GRIDS = 100, 100, (1, 2, 4)
SSIM_WINDOW, SSIM_SIGMA = 11, 1.5


def poisson(density: Tensor, target: Tensor) -> Tensor:
    """Poisson deviance at three scales, plus the error of the crop's count.

    Poisson's optimum is the mean, so a doubtful head still counts in part. An L1 loss on small
    blocks settles on the median, which is zero for a doubtful head, and reads low.
    """
    loss = COUNT_WEIGHT * (density - target).sum((1, 2)).abs()
    for side, weight in POISSON_SCALES:
        loss = loss + weight * _deviance(_blocks(density, side), _blocks(target, side))
    return loss


def weighted_poisson(density: Tensor, target: Tensor) -> Tensor:
    """The teacher's: Poisson deviance at five scales and the L1 error at the two largest, with less for a dense crop.

    A crop's weight falls with its predicted count. By its true count, the network would learn to read low.
    """
    deviances = [_deviance(_blocks(density, side), _blocks(target, side)) for side in (1, 2, 4, 8, 16)]
    errors = [0.4 * _blocks(density - target, side).abs().sum((1, 2)) for side in (8, 16)]
    weight = (density.detach().sum((1, 2)) + 20) ** -0.4
    return torch.stack(deviances + errors).sum(0) * weight


def _blocks(cells: Tensor, side: int) -> Tensor:
    return functional.avg_pool2d(cells[:, None], side, ceil_mode=True, divisor_override=1)[:, 0]


def _deviance(counted: Tensor, true: Tensor) -> Tensor:
    return (counted - true + torch.xlogy(true, true) - true * torch.log(counted + 1e-8)).sum((1, 2))


def euclidean(density: Tensor, target: Tensor) -> Tensor:
    return (TARGET_SCALE * (density - target)).square().mean((1, 2))


def consistency(density: Tensor, target: Tensor) -> Tensor:
    """The AWF paper's: the Euclidean loss, plus the L1 error of both maps averaged over coarse grids."""
    error = TARGET_SCALE * (density - target)[:, None]
    pooled = (functional.adaptive_avg_pool2d(error, side).abs().mean((1, 2, 3)) for side in CONSISTENCY_GRIDS)
    return euclidean(density, target) + CONSISTENCY_WEIGHT * sum(pooled)


COUNTING_LOSSES = {
    "poisson": poisson,
    "weighted-poisson": weighted_poisson,
    "euclidean": euclidean,
    "consistency": consistency,
}


def cosine_distance(guessed: Tensor, features: Tensor) -> Tensor:
    """Of unit vectors along the channels. Where a crop has no features they are zero, and cost nothing."""
    return torch.mean(features.norm(dim=1) - (guessed * features).sum(1))


def ranking(mean_density: Tensor) -> Tensor:
    """The hinge over every pair of nested crops, as (picture, crop) with the largest first.

    Outputs are compared as they are. Scaling them by a crop's area would satisfy the order by itself.
    """
    inner_less_outer = mean_density[:, None, :] - mean_density[:, :, None]
    return inner_less_outer.relu().triu(1).sum()


def ssim(one: Tensor, other: Tensor) -> Tensor:
    """Mean structural similarity (Wang, Bovik, Sheikh and Simoncelli, 2004) of pictures from -1 to 1."""
    bell = torch.signal.windows.gaussian(SSIM_WINDOW, std=SSIM_SIGMA, device=one.device)
    x, y = (one.float() + 1) / 2, (other.float() + 1) / 2
    moments = torch.cat([x, y, x * x, y * y, x * y], dim=1)
    for shape in ((1, -1), (-1, 1)):
        kernel = (bell / bell.sum()).view(1, 1, *shape).repeat(moments.shape[1], 1, 1, 1)
        moments = functional.conv2d(moments, kernel, groups=len(kernel))
    x, y, xx, yy, xy = moments.chunk(5, dim=1)
    brightness = (2 * x * y + 0.01**2) / (x * x + y * y + 0.01**2)
    return (brightness * (2 * (xy - x * y) + 0.03**2) / (xx - x * x + yy - y * y + 0.03**2)).mean()
