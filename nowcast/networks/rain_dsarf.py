"""Deep switching auto-regressive factorisation (DSARF), as an estimator of rain.

The 3 x 3 pixels around a point and its rain share spatial factors, x = F' z. The weights z follow
one of several auto-regressions, chosen by a Markov state. The original optimises z for each data
set; here an encoder infers it, so that a new scan needs no fitting. See `rain_graph` for inputs.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from nowcast.networks.rain_graph import FEATURES, NODES, SCANS, Echo

_PATCH = 9 * NODES
_NOISE = 0.5  # of the scaled observations around the factors' sum


class DSARF(nn.Module):
    def __init__(self, factors: int = 8, states: int = 2, width: int = 48) -> None:
        super().__init__()
        self.shape = (states, factors)
        self.encoder = nn.Sequential(
            nn.Linear(_PATCH + NODES * FEATURES, width), nn.SiLU(), nn.Linear(width, 2 * factors)
        )
        self.dynamics = nn.Sequential(
            nn.Linear(factors, 16), nn.SiLU(), nn.Linear(16, 2 * states * factors)
        )
        self.switch = nn.Linear(states, states, bias=False)
        self.factors = nn.Linear(factors, _PATCH)
        self.rain = nn.Linear(factors, 1)

    def forward(self, features: Tensor, echo: Echo) -> Tensor:
        return self.infer(features, echo)[0]

    def infer(self, features: Tensor, echo: Echo) -> tuple[Tensor, Tensor]:
        """The rain, and the negative evidence bound for each observed value."""
        patches = _patches(features[..., 0], echo)
        encoded = self.encoder(torch.cat([patches, features.flatten(2)], dim=-1))
        weights = features.new_zeros(len(features), self.shape[1])
        state = features.new_zeros(len(features), self.shape[0])
        cost = features.new_zeros(())
        for scan in range(SCANS):
            weights, variance, state, divergence = self._update(weights, state, encoded[:, scan])
            if self.training:
                drawn = weights + variance.sqrt() * torch.randn_like(weights)
                misfit = ((self.factors(drawn) - patches[:, scan]) / _NOISE).square().sum(-1) / 2
                cost = cost + (misfit + divergence).mean() / (SCANS * _PATCH)
        return self.rain(weights)[:, 0], cost

    def _update(self, weights: Tensor, state: Tensor, encoded: Tensor) -> tuple[Tensor, ...]:
        """Join what the last scan leads one to expect with what this scan shows."""
        shown, doubt = encoded.chunk(2, dim=-1)
        doubt = functional.softplus(doubt) + 1e-3
        expected, spread = self.dynamics(weights).view(-1, 2, *self.shape).unbind(1)
        spread = functional.softplus(spread) + 1e-2
        prior = self.switch(state).log_softmax(-1)
        gain = (prior.exp()[..., None] * spread).sum(1)
        gain = gain / (gain + doubt)
        weights = torch.lerp((prior.exp()[..., None] * expected).sum(1), shown, gain)
        variance = gain * doubt
        ratio = variance[:, None] / spread
        apart = (ratio + (weights[:, None] - expected).square() / spread - 1 - ratio.log()) / 2
        support = prior - apart.sum(-1)
        return weights, variance, support.softmax(-1), -support.logsumexp(-1)


def _patches(values: Tensor, echo: Echo) -> Tensor:
    """(pixel, scan, variable) to (pixel, scan, 9 x variable)."""
    maps = functional.pad(echo.spread(values.flatten(1)), (0, 0, 1, 1, 1, 1))
    index, row, column = echo.mask.nonzero().unbind(1)
    around = [maps[index, row + down, column + right] for down in range(3) for right in range(3)]
    return torch.stack(around, dim=-1).view(len(values), SCANS, _PATCH)
