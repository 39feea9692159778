"""ConvLSTM (Shi et al. 2015), without peepholes."""

import torch
from torch import Tensor, nn

from nowcast.networks.encoder_forecaster import EncoderForecaster, State
from nowcast.networks.layers import conv, remember


class ConvLSTMCell(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.gates = conv(2 * width, 4 * width)

    def forward(self, signal: Tensor, state: State) -> State:
        hidden, memory = state or (torch.zeros_like(signal),) * 2
        write, forget, candidate, read = self.gates(torch.cat([signal, hidden], 1)).chunk(4, 1)
        memory = remember(memory, forget, write.sigmoid() * candidate.tanh())
        return read.sigmoid() * memory.tanh(), memory


class ConvLSTM(EncoderForecaster):
    def __init__(self, steps: int) -> None:
        super().__init__(ConvLSTMCell, steps)
