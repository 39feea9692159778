"""The three-level recurrent frame that ConvLSTM, TrajGRU and GCA-ConvLSTM fill with their cells."""

from collections.abc import Callable
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nowcast.networks.layers import PATCH_CHANNELS, conv, from_patches, to_patches

WIDTHS = (32, 64, 64)
State = tuple[Tensor, ...]  # the hidden state comes first; empty before the first frame


class EncoderForecaster(nn.Module):
    """Encodes at 1/4, 1/8 and 1/16 resolution; the forecaster starts from the encoder's states."""

    def __init__(self, cell: Callable[[int], nn.Module], steps: int) -> None:
        super().__init__()
        self.steps = steps
        halving = [conv(fine, coarse, stride=2) for fine, coarse in pairwise(WIDTHS)]
        self.downs = nn.ModuleList([conv(PATCH_CHANNELS, WIDTHS[0]), *halving])
        self.encoder = nn.ModuleList(map(cell, WIDTHS))
        self.forecaster = nn.ModuleList(map(cell, WIDTHS))
        self.ups = nn.ModuleList(conv(coarse, 4 * fine, 1) for fine, coarse in pairwise(WIDTHS))
        self.head = nn.Sequential(
            conv(WIDTHS[0], WIDTHS[0]), nn.LeakyReLU(0.2), conv(WIDTHS[0], PATCH_CHANNELS, 1)
        )

    def forward(self, frames: Tensor) -> Tensor:
        states: list[State] = [() for _ in WIDTHS]
        encoded: list[list[Tensor]] = [[] for _ in WIDTHS]
        for signal in to_patches(frames):
            for level, (down, cell) in enumerate(zip(self.downs, self.encoder, strict=True)):
                states[level] = cell(F.leaky_relu(down(signal), 0.2), states[level])
                signal = states[level][0]
                encoded[level].append(signal)
        return from_patches([self._advance(states, encoded) for _ in range(self.steps)])

    def _advance(self, states: list[State], encoded: list[list[Tensor]]) -> Tensor:
        signal = torch.zeros_like(states[-1][0])
        for level in reversed(range(len(WIDTHS))):
            signal = self.cell_input(level, signal, states[level][0], encoded[level])
            states[level] = self.forecaster[level](signal, states[level])
            signal = states[level][0]
            if level:
                signal = F.leaky_relu(F.pixel_shuffle(self.ups[level - 1](signal), 2), 0.2)
        return self.head(signal)

    def cell_input(self, level: int, signal: Tensor, hidden: Tensor, past: list[Tensor]) -> Tensor:
        """What a forecaster cell is fed; an architecture with attention adds to it."""
        return signal
