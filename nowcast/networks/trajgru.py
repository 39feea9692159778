"""TrajGRU (Shi et al. 2017): a GRU whose state is fetched along learned links."""

import torch
from torch import Tensor, nn

from nowcast.motion.advection import warp
from nowcast.networks.encoder_forecaster import EncoderForecaster, State
from nowcast.networks.layers import conv

LINKS = 5


class TrajGRUCell(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.links = nn.Sequential(conv(2 * width, 32), nn.LeakyReLU(0.2), conv(32, 2 * LINKS))
        self.input_gates = conv(width, 3 * width)
        self.state_gates = conv(LINKS * width, 3 * width, 1)

    def forward(self, signal: Tensor, state: State) -> State:
        hidden = state[0] if state else torch.zeros_like(signal)
        links = self.links(torch.cat([signal, hidden], 1)).chunk(LINKS, 1)
        source = hidden.float().contiguous()
        fetched = torch.cat([warp(source, link).to(hidden.dtype) for link in links], 1)
        old_keep, old_reset, old_value = self.state_gates(fetched).chunk(3, 1)
        new_keep, new_reset, new_value = self.input_gates(signal).chunk(3, 1)
        # The paper's leaky ReLU makes training diverge.
        candidate = (new_value + (new_reset + old_reset).sigmoid() * old_value).tanh()
        return (candidate.lerp(hidden, (new_keep + old_keep).sigmoid()),)


class TrajGRU(EncoderForecaster):
    def __init__(self, steps: int) -> None:
        super().__init__(TrajGRUCell, steps)
