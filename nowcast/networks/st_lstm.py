"""The spatio-temporal LSTM cell (Wang et al. 2017) and its zigzag stack."""

from collections.abc import Callable, Iterable

import torch
from torch import Tensor, nn

from nowcast.networks.layers import conv, remember


class STLSTMCell(nn.Module):
    """A temporal memory that stays in its layer, and a spatial one that climbs through the layers.

    A `causal` cell (Wang et al. 2018) also feeds the temporal memory to both sets of gates.
    """

    def __init__(
        self, width: int, causal: bool = False, gates: Callable[[int, int], nn.Module] = conv
    ) -> None:
        super().__init__()
        self.causal = causal
        inputs = (3 if causal else 2) * width
        self.temporal_gates = gates(inputs, 4 * width)
        self.spatial_gates = gates(inputs, 3 * width)
        self.readout = conv(2 * width, 2 * width, 1)

    def forward(
        self, signal: Tensor, hidden: Tensor, temporal: Tensor, spatial: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        joined = self._join(signal, hidden, temporal)
        write, forget, candidate, read = self.temporal_gates(joined).chunk(4, 1)
        temporal = remember(temporal, forget, self.written(0, write.sigmoid(), candidate.tanh()))
        joined = self._join(signal, spatial, temporal)
        write, forget, candidate = self.spatial_gates(joined).chunk(3, 1)
        spatial = remember(spatial, forget, self.written(1, write.sigmoid(), candidate.tanh()))
        from_memories, value = self.readout(torch.cat([temporal, spatial], 1)).chunk(2, 1)
        return (read + from_memories).sigmoid() * value.tanh(), temporal, spatial

    def written(self, memory_index: int, write: Tensor, candidate: Tensor) -> Tensor:
        return write * candidate

    def _join(self, signal: Tensor, state: Tensor, temporal: Tensor) -> Tensor:
        return torch.cat([signal, state, temporal] if self.causal else [signal, state], 1)


class Zigzag:
    """The states of a stack of cells during one sequence."""

    def __init__(self, cells: Iterable[nn.Module], like: Tensor) -> None:
        self.cells = list(cells)
        self.spatial = torch.zeros_like(like)
        self.states = [(self.spatial, self.spatial)] * len(self.cells)

    def layer(self, index: int, signal: Tensor) -> Tensor:
        hidden, temporal, self.spatial = self.cells[index](
            signal, *self.states[index], self.spatial
        )
        self.states[index] = hidden, temporal
        return hidden

    def climb(self, signal: Tensor, first: int = 0) -> Tensor:
        for index in range(first, len(self.cells)):
            signal = self.layer(index, signal)
        return signal
