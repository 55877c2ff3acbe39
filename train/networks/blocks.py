"""The parts that both fusions are made of."""

from torch import Tensor, nn
from torch.nn import functional

from counting.sizing import SIDE_STEP

SQUEEZE_CELLS = 7  # of SIDE_STEP pixels: about a training crop


def block(inputs: int, inner: int, outputs: int, relu: bool, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    """1x1, 3x3 and 1x1 convolutions; the caller adds the last activation. The paper has no `relu` between them."""
    between = nn.ReLU if relu else nn.Identity
    return nn.Sequential(
        *(nn.Conv2d(inputs, inner, 1, bias=False), nn.BatchNorm2d(inner), between(inplace=True)),
        *(
            nn.Conv2d(inner, inner, 3, stride, dilation, dilation, bias=False),
            nn.BatchNorm2d(inner),
            between(inplace=True),
        ),
        *(nn.Conv2d(inner, outputs, 1, bias=False), nn.BatchNorm2d(outputs)),
    )


class LocalSqueezeExcite(nn.Module):
    """Squeeze-and-excitation over a crop-sized window, so a whole frame is gated as its crops were."""

    def __init__(self, channels: int, stride: int) -> None:
        super().__init__()
        self.cell = SIDE_STEP // stride
        self.gate = nn.Sequential(
            nn.AvgPool2d(SQUEEZE_CELLS, 1, SQUEEZE_CELLS // 2, count_include_pad=False),
            *(nn.Conv2d(channels, max(channels // 4, 1), 1), nn.ReLU(inplace=True)),
            *(nn.Conv2d(max(channels // 4, 1), channels, 1), nn.Sigmoid()),
        )

    def forward(self, features: Tensor) -> Tensor:
        if self.cell == 1:
            return features * self.gate(features)  # type: ignore[no-any-return]
        gate = self.gate(functional.avg_pool2d(features, self.cell))
        return features * functional.interpolate(gate, scale_factor=self.cell)
