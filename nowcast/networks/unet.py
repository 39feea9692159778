"""A residual U-Net."""

from collections.abc import Sequence
from itertools import pairwise

from torch import Tensor, nn
from torch.nn import functional as F

from nowcast.networks.layers import channels_last, conv, zeroed


class Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.body = nn.Sequential(
            nn.SiLU(), conv(width, width), nn.SiLU(), zeroed(conv(width, width))
        )

    def forward(self, features: Tensor) -> Tensor:
        return features + self.body(features)


class UNet(nn.Module):
    """`context` numbers that describe the whole image shift its first features."""

    def __init__(
        self, inputs: int, widths: Sequence[int], context: int, dropout: float = 0
    ) -> None:
        super().__init__()
        self.stem = conv(inputs, widths[0], 1)
        self.context = zeroed(nn.Conv2d(context, widths[0], 1, bias=False))
        self.dropout = nn.Dropout2d(dropout)
        self.blocks = nn.ModuleList(map(Residual, widths))
        self.downs = nn.ModuleList(nn.Conv2d(*pair, 2, stride=2) for pair in pairwise(widths))
        self.ups = nn.ModuleList(conv(coarse, fine, 1) for fine, coarse in pairwise(widths))
        self.merges = nn.ModuleList(conv(width, width) for width in widths[:-1])

    def forward(self, image: Tensor, context: Tensor, hint: Tensor | None = None) -> list[Tensor]:
        """The features of every level, finest first. `hint` is added to the first ones."""
        start = self.stem(channels_last(image)) + self.context(context[..., None, None])
        levels = [self.blocks[0](start if hint is None else start + hint)]
        for down, block in zip(self.downs, self.blocks[1:], strict=True):
            levels.append(self.dropout(block(down(levels[-1]))))
        for i in reversed(range(len(self.ups))):
            coarse = F.interpolate(self.ups[i](levels[i + 1]), scale_factor=2, mode="bilinear")
            joined = levels[i] + coarse
            levels[i] = joined + self.merges[i](F.silu(joined))
        return levels
