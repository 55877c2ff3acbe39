"""CycleGAN's generator and patch discriminator (Zhu, Park, Isola and Efros, ICCV 2017). Pixels run from -1 to 1."""

from torch import Tensor, nn


def _layer(inputs: int, outputs: int, kernel: int, stride: int = 1) -> list[nn.Module]:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, (kernel - 1) // 2, padding_mode="reflect")
    return [convolution, nn.InstanceNorm2d(outputs)]


class Residual(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        return input + super().forward(input)  # type: ignore[no-any-return, no-untyped-call]


def generator(width: int, residuals: int) -> nn.Module:
    deep = 4 * width
    layers = [*_layer(3, width, 7), nn.ReLU()]
    for inputs in (width, 2 * width):
        layers += [*_layer(inputs, 2 * inputs, 3, 2), nn.ReLU()]
    layers += [Residual(*_layer(deep, deep, 3), nn.ReLU(), *_layer(deep, deep, 3)) for _ in range(residuals)]
    for outputs in (2 * width, width):
        layers += [nn.ConvTranspose2d(2 * outputs, outputs, 3, 2, 1, 1), nn.InstanceNorm2d(outputs), nn.ReLU()]
    return nn.Sequential(*layers, _layer(width, 3, 7)[0], nn.Tanh())


def discriminator(width: int) -> nn.Module:
    layers = [_layer(3, width, 4, 2)[0], nn.LeakyReLU(0.2)]
    for inputs, stride in ((width, 2), (2 * width, 2), (4 * width, 1)):
        layers += [*_layer(inputs, 2 * inputs, 4, stride), nn.LeakyReLU(0.2)]
    return nn.Sequential(*layers, nn.Conv2d(8 * width, 1, 4, 1, 1))
