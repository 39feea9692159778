"""The spatio-temporal causal graph network for rain.

Every rain network takes `features` (pixel, scan, variable, feature) for the echo pixels alone, and
the `Echo` that says where they lie. It returns the log of the factor on R(Z) for each pixel.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

SCANS, NODES, FEATURES = 3, 3, 5
REACH_KM = (1, 2, 4)
LAYERS = 2
_MESSAGE = 3


@dataclass(frozen=True)
class Echo:
    mask: Tensor  # (map, y, x)
    radii: tuple[int, ...] = REACH_KM  # in pixels

    def spread(self, values: Tensor) -> Tensor:
        """(pixel, channel) to maps (map, y, x, channel) that are zero outside the echo."""
        maps = values.new_zeros(self.mask.numel(), values.shape[1])
        return maps.index_copy_(0, self._pixels(), values).view(*self.mask.shape, -1)

    def gather(self, maps: Tensor) -> Tensor:
        return maps.flatten(0, 2).index_select(0, self._pixels())

    def _pixels(self) -> Tensor:
        return self.mask.flatten().nonzero()[:, 0]


class _SquareSum(torch.autograd.Function):
    """Sums of maps (map, y, x, channel) over squares. The operator is its own transpose."""

    @staticmethod
    def forward(ctx: torch.autograd.function.FunctionCtx, maps: Tensor, radius: int) -> Tensor:
        vars(ctx)["radius"] = radius
        channels, side = maps.shape[-1], 2 * radius + 1
        total = maps.permute(0, 3, 1, 2)
        for shape in ((1, side), (side, 1)):
            kernel = maps.new_ones(channels, 1, *shape)
            total = functional.conv2d(total, kernel, padding="same", groups=channels)
        return total.permute(0, 2, 3, 1)

    @staticmethod
    def backward(ctx: torch.autograd.function.FunctionCtx, *grads: Tensor) -> tuple[Tensor, None]:
        return _SquareSum.apply(grads[0], vars(ctx)["radius"]), None


class _NodeLinear(nn.Module):
    """One linear map for each variable, on (node, ..., channel)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.randn(NODES, inputs, outputs) / inputs**0.5)
        self.bias = nn.Parameter(torch.zeros(NODES, 1, outputs))

    def forward(self, nodes: Tensor) -> Tensor:
        mapped = torch.baddbmm(self.bias, nodes.flatten(1, -2), self.weight)
        return mapped.view(*nodes.shape[:-1], -1)


class _TemporalConvolution(nn.Module):
    """A gated convolution over pairs of scans, on (node, pixel, scan, channel)."""

    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.kernel = _NodeLinear(2 * inputs, 2 * outputs)

    def forward(self, nodes: Tensor) -> Tensor:
        return functional.glu(self.kernel(torch.cat([nodes[:, :, :-1], nodes[:, :, 1:]], dim=-1)))


class _GraphConvolution(nn.Module):
    """Each node hears its parents: at its own pixel, and as weighted means within each reach."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.own = _NodeLinear(width, width)
        self.send = _NodeLinear(width, _MESSAGE + 1)
        heard = (1 + len(REACH_KM)) * NODES * _MESSAGE
        self.receive = nn.Parameter(torch.randn(NODES, heard, width) / heard**0.5)

    def forward(self, nodes: Tensor, echo: Echo, links: Tensor) -> Tensor:
        update = self.own(nodes)
        if links.any():
            allowed = links.flatten(1).repeat_interleave(_MESSAGE, dim=1)[..., None]
            heard = self._messages(nodes, echo).expand(NODES, -1, -1)
            update = torch.baddbmm(update, heard, self.receive * allowed)
        return nodes + functional.silu(update)

    def _messages(self, nodes: Tensor, echo: Echo) -> Tensor:
        message, trust = self.send(nodes).transpose(0, 1).split([_MESSAGE, 1], dim=-1)
        weight = functional.softplus(trust) + 1e-3
        maps = echo.spread(torch.cat([message * weight, weight], dim=-1).flatten(1))
        heard = [message]
        for radius in echo.radii:
            total = echo.gather(_SquareSum.apply(maps, radius)).view(-1, NODES, _MESSAGE + 1)
            sums, weights = total.split([_MESSAGE, 1], dim=-1)
            heard.append(sums / weights)
        return torch.stack(heard, dim=1).flatten(1)


class RainGraphNetwork(nn.Module):
    """`links[target, reach, source]` is the graph; reach 0 is the pixel itself."""

    links: Tensor

    def __init__(self, width: int = 12) -> None:
        super().__init__()
        self.register_buffer("links", torch.zeros(NODES, 1 + len(REACH_KM), NODES))
        self.temporal = nn.Sequential(
            _TemporalConvolution(FEATURES, width), _TemporalConvolution(width, width)
        )
        self.graph = nn.ModuleList(_GraphConvolution(width) for _ in range(LAYERS))
        self.rain = nn.Sequential(nn.Linear(NODES * width, 48), nn.SiLU(), nn.Linear(48, 1))

    def forward(self, features: Tensor, echo: Echo) -> Tensor:
        nodes = self.temporal(features.permute(2, 0, 1, 3))[:, :, 0]
        for layer in self.graph:
            nodes = layer(nodes, echo, self.links)
        return self.rain(nodes.transpose(0, 1).flatten(1))[:, 0]
