"""GCA-ConvLSTM: a ConvLSTM whose forecaster attends to every encoder state."""

import torch
from torch import Tensor, nn

from nowcast.networks.convlstm import ConvLSTM
from nowcast.networks.encoder_forecaster import WIDTHS
from nowcast.networks.layers import conv


class GlobalChannelAttention(nn.Module):
    """Luong attention over time at each pixel, then squeeze-and-excitation over channels."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = conv(width, width, 1)
        self.excite = nn.Sequential(
            conv(2 * width, width // 4, 1), nn.ReLU(), conv(width // 4, 2 * width, 1)
        )
        self.fuse = conv(2 * width, width, 1)

    def forward(self, hidden: Tensor, past: list[Tensor]) -> Tensor:
        query = self.query(hidden)
        scores = torch.stack([(state * query).sum(1, keepdim=True) for state in past])
        shares = (scores / query.shape[1] ** 0.5).softmax(0).to(hidden.dtype)
        context = torch.zeros_like(hidden)
        for share, state in zip(shares, past, strict=True):
            context = torch.addcmul(context, share, state)
        joined = torch.cat([context, hidden], 1)
        return self.fuse(joined * self.excite(joined.mean((2, 3), keepdim=True)).sigmoid())


class GCAConvLSTM(ConvLSTM):
    """Attention serves the two coarser levels."""

    def __init__(self, steps: int) -> None:
        super().__init__(steps)
        self.attention = nn.ModuleList(map(GlobalChannelAttention, WIDTHS[1:]))

    def cell_input(self, level: int, signal: Tensor, hidden: Tensor, past: list[Tensor]) -> Tensor:
        return signal + self.attention[level - 1](hidden, past) if level else signal
