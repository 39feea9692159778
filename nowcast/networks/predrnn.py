"""PredRNN, and PredRNN++ with its causal cells and gradient highway."""

import torch
from torch import Tensor, nn

from nowcast.networks.layers import PATCH_CHANNELS, conv, from_patches, to_patches
from nowcast.networks.st_lstm import STLSTMCell, Zigzag


class PredRNN(nn.Module):
    """Predicts each frame's change, and feeds its own frames back once the observed ones end."""

    def __init__(self, steps: int, plus: bool = False, width: int = 32) -> None:
        super().__init__()
        self.steps = steps
        self.embed = conv(PATCH_CHANNELS, width, 5)
        self.cells = nn.ModuleList(STLSTMCell(width, causal=plus) for _ in range(3))
        self.highway = conv(2 * width, 2 * width) if plus else None
        self.head = conv(width, PATCH_CHANNELS)

    def forward(self, frames: Tensor) -> Tensor:
        sequence = to_patches(frames)
        observed = len(sequence)
        stack = Zigzag(self.cells, self.embed(sequence[0]))
        carried = stack.spatial
        for index in range(observed + self.steps - 1):
            signal = stack.layer(0, self.embed(sequence[index]))
            if self.highway is not None:
                value, switch = self.highway(torch.cat([signal, carried], 1)).chunk(2, 1)
                signal = carried = carried.lerp(value.tanh(), switch.sigmoid())
            signal = stack.climb(signal, first=1)
            if index >= observed - 1:
                sequence.append(sequence[index] + self.head(signal))
        return from_patches(sequence[observed:])
