"""3D SA-ST-LSTM (Fang et al. 2023): CBAM, a two-way autoencoder, and self-attention cells.

The cells' inputs and states are volumes, `DEPTH` moments deep. A volume is stored with its slices
stacked along the batch axis, oldest first, so that every other layer can stay two-dimensional.
"""

import torch
from torch import Tensor, nn

from nowcast.networks.crevnet import CODE_CHANNELS, TwoWayAutoencoder, next_code
from nowcast.networks.layers import CBAM, PATCH_CHANNELS, conv, from_patches, to_patches
from nowcast.networks.st_lstm import STLSTMCell, Zigzag

DEPTH = 2
EMBEDDED_FRAMES = 3


class CausalConv3d(nn.Module):
    """A 2 x 3 x 3 convolution over (time, y, x), as two 2-D ones, which a CPU runs far faster."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.present = conv(inputs, outputs)
        self.previous = nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)

    def forward(self, volume: Tensor) -> Tensor:
        batch = len(volume) // DEPTH
        result = self.present(volume)
        return torch.cat([result[:batch], result[batch:] + self.previous(volume[:-batch])])


class SelfAttentionCell(STLSTMCell):
    """Writes A = sigmoid(W [g, i]) tanh(W [g, i]) to each memory, in place of i g."""

    def __init__(self, width: int) -> None:
        super().__init__(width, causal=True, gates=CausalConv3d)
        self.attention = nn.ModuleList(conv(2 * width, 2 * width, 1) for _ in range(2))

    def written(self, memory_index: int, write: Tensor, candidate: Tensor) -> Tensor:
        weight, value = self.attention[memory_index](torch.cat([candidate, write], 1)).chunk(2, 1)
        return weight.sigmoid() * value.tanh()


class SASTLSTM(nn.Module):
    def __init__(self, steps: int, width: int = 48) -> None:
        super().__init__()
        self.steps = steps
        self.cbam = CBAM(PATCH_CHANNELS, kernel=1, offset=0, ceiling=2)
        self.coder = TwoWayAutoencoder()
        self.embed = conv(EMBEDDED_FRAMES * CODE_CHANNELS, width)
        self.cells = nn.ModuleList(SelfAttentionCell(width) for _ in range(3))
        self.head = conv(width, 2 * CODE_CHANNELS)

    def forward(self, frames: Tensor) -> Tensor:
        sequence = to_patches(frames)
        observed = len(sequence)
        codes = [self.coder.encode(self.cbam(sequence[0]))] * EMBEDDED_FRAMES
        slices = [self.embed(torch.cat(codes, 1))] * DEPTH
        stack = Zigzag(self.cells, torch.cat(slices))
        for index in range(observed + self.steps - 1):
            if index:
                codes = [*codes[1:], self.coder.encode(self.cbam(sequence[index]))]
                slices = [*slices[1:], self.embed(torch.cat(codes, 1))]
            newest = stack.climb(torch.cat(slices))[-len(frames) :]
            if index >= observed - 1:
                sequence.append(self.coder.decode(next_code(codes[-1], self.head(newest))))
        return from_patches(sequence[observed:])
