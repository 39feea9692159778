"""SmaAt-UNet (Trebing et al. 2021): frames as channels, separable convolutions, CBAM on skips."""

from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nowcast.networks.layers import CBAM, GAIN, channels_last, conv

WIDTHS = (32, 64, 128, 256, 256)


def _separable(inputs: int, outputs: int) -> list[nn.Module]:
    depthwise = conv(inputs, inputs, groups=inputs)
    return [depthwise, conv(inputs, outputs, 1), nn.BatchNorm2d(outputs), nn.ReLU()]


def _stage(inputs: int, outputs: int) -> nn.Sequential:
    return nn.Sequential(*_separable(inputs, outputs), *_separable(outputs, outputs))


class SmaAtUNet(nn.Module):
    def __init__(self, history: int, steps: int) -> None:
        super().__init__()
        self.downs = nn.ModuleList(_stage(*pair) for pair in pairwise((history, *WIDTHS)))
        self.attention = nn.ModuleList(map(CBAM, WIDTHS))
        self.ups = nn.ModuleList(_stage(fine + coarse, fine) for fine, coarse in pairwise(WIDTHS))
        self.head = conv(WIDTHS[0], steps, 1)

    def forward(self, frames: Tensor) -> Tensor:
        features, skips = channels_last(frames), []
        for down, attention in zip(self.downs, self.attention, strict=True):
            features = down(features)
            skips.append(attention(features))
            features = F.max_pool2d(features, 2)
        features = skips.pop()
        for up in self.ups[::-1]:
            doubled = F.interpolate(features, scale_factor=2, mode="bilinear")
            features = up(torch.cat([skips.pop(), doubled], 1))
        return self.head(features).float() / GAIN
