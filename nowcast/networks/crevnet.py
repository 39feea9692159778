"""CrevNet (Yu et al. 2020): a recurrent predictor inside an invertible autoencoder."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nowcast.networks.layers import conv, from_patches, to_patches
from nowcast.networks.st_lstm import STLSTMCell, Zigzag

CODE_CHANNELS = 64


def _couplings(width: int) -> nn.ModuleList:
    return nn.ModuleList(
        nn.Sequential(conv(width, 32), nn.SiLU(), conv(32, width)) for _ in range(2)
    )


class TwoWayAutoencoder(nn.Module):
    """Additive couplings, (a, b) -> (b, a + F(b)), which the same weights undo exactly."""

    def __init__(self) -> None:
        super().__init__()
        self.fine, self.coarse = _couplings(8), _couplings(32)

    def encode(self, patches: Tensor) -> Tensor:
        return _couple(self.coarse, F.pixel_unshuffle(_couple(self.fine, patches), 2))

    def decode(self, code: Tensor) -> Tensor:
        return _uncouple(self.fine, F.pixel_shuffle(_uncouple(self.coarse, code), 2))


def _couple(couplings: nn.ModuleList, image: Tensor) -> Tensor:
    first, second = image.chunk(2, 1)
    for coupling in couplings:
        first, second = second, first + coupling(second)
    return torch.cat([first, second], 1)


def _uncouple(couplings: nn.ModuleList, image: Tensor) -> Tensor:
    first, second = image.chunk(2, 1)
    for coupling in couplings[::-1]:
        first, second = second - coupling(first), first
    return torch.cat([first, second], 1)


def next_code(code: Tensor, update: Tensor) -> Tensor:
    """Keep a gated share of the code and add to it."""
    keep, addition = update.to(code.dtype).chunk(2, 1)
    return torch.addcmul(addition, code, (keep + 2).sigmoid())


class CrevNet(nn.Module):
    def __init__(self, steps: int, width: int = 48) -> None:
        super().__init__()
        self.steps = steps
        self.coder = TwoWayAutoencoder()
        self.embed = conv(CODE_CHANNELS, width)
        self.cells = nn.ModuleList(STLSTMCell(width) for _ in range(3))
        self.head = conv(width, 2 * CODE_CHANNELS)

    def forward(self, frames: Tensor) -> Tensor:
        codes = [self.coder.encode(patches) for patches in to_patches(frames)]
        observed = len(codes)
        stack = Zigzag(self.cells, self.embed(codes[0]))
        for index in range(observed + self.steps - 1):
            hidden = stack.climb(self.embed(codes[index]))
            if index >= observed - 1:
                codes.append(next_code(codes[index], self.head(hidden)))
        return from_patches([self.coder.decode(code) for code in codes[observed:]])
