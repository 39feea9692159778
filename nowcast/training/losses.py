"""Losses on scaled values, averaged over the pixels that were observed."""

import torch
from torch import Tensor

from nowcast.case import Kind
from nowcast.forecasting.tasks import RADAR
from nowcast.networks.distribution import Distribution

# Scaled threshold: weight. Rare, strong echo counts for more.
_LEVELS: dict[Kind, dict[float, float]] = {
    "radar": {dbz / RADAR.scaling.span: 2 ** ((dbz - 25) / 12) for dbz in (8, *range(15, 56, 5))},
    "satellite": dict.fromkeys((kelvin / 125 for kelvin in range(10, 115, 10)), 1.0),
}


def field_loss(forecast: Tensor, truth: Tensor, valid: Tensor, kind: Kind) -> Tensor:
    """5 e^2 + |e|. For radar the weight doubles every 8 dBZ above 15, up to 30."""
    error = forecast - truth
    cost = 5 * error.square() + error.abs()
    if kind == "radar":
        cost = cost * (2 ** ((RADAR.scaling.span * truth - 15) / 8)).clamp(1, 30)
    return _observed_mean(cost, valid)


def distribution_loss(forecast: Distribution, truth: Tensor, valid: Tensor, kind: Kind) -> Tensor:
    """Cross-entropy of exceeding each of a ladder of thresholds: a proper score.

    Every third pixel is enough, and it visits every position within the networks' patches.
    """
    presence, location, scale, truth, valid = (
        tensor.flatten(-2)[..., ::3].contiguous() for tensor in (*forecast, truth, valid)
    )
    present, cost = presence.sigmoid(), torch.zeros_like(truth)
    for level, weight in _LEVELS[kind].items():
        chance = present * ((location - level) / scale).sigmoid()
        missed = (truth < level - 1e-4).float()
        cost = cost.sub(((chance - missed).abs() + 1e-5).log(), alpha=weight)
    return _observed_mean(cost, valid)


def squared_loss(mean: Tensor, truth: Tensor, valid: Tensor, spacing: Tensor) -> Tensor:
    """Squared error, over the step: it grows with that, and long steps would drown short ones."""
    weight = valid * (-spacing[:, 0]).exp().view(-1, 1, 1, 1)
    return 600 * _observed_mean((mean - truth).square(), weight)


def _observed_mean(cost: Tensor, valid: Tensor) -> Tensor:
    return (cost * valid).sum() / valid.sum().clamp(min=1)
