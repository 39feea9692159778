"""From a distribution for each pixel to one field in which strong cores don't fade."""

import numpy as np
import torch
from torch import Tensor

from nowcast.networks.distribution import Distribution

_RUNGS = [dbz / 70 for dbz in range(5, 76, 5)]
_LOWEST_CUT, _HIGHEST_CUT = 0.02, 0.98
_NEGLIGIBLE = 0.002
_SAMPLE_PIXELS = 8000


def area_matched(distribution: Distribution, covered: Tensor) -> Tensor:
    """The scaled field whose area above each rung is the area that the distribution expects.

    At each rung the likeliest pixels are kept, as many as the probabilities add up to; between
    rungs the value is interpolated. The parameters are one lead's, shaped like `covered`.
    """
    presence = (distribution.presence.sigmoid() * covered).numpy()
    places = np.flatnonzero(presence > _NEGLIGIBLE)
    parameters = presence, distribution.location.numpy(), distribution.scale.numpy()
    pixels = np.stack([parameter.take(places) for parameter in parameters])
    field = np.zeros(presence.size, np.float32)
    # Each pixel's log-odds over the last rung's cut; negative once it has stopped climbing.
    margin, below = None, 0.0
    for rung in _RUNGS:
        chance = _exceedance(pixels, rung)
        climbed = _log_odds(chance) - _log_odds(_cut(chance))
        if margin is None:
            field[places[climbed >= 0]] = rung
        else:
            share = margin / np.maximum(margin - np.minimum(climbed, 0), 1e-6)
            field[places] += (rung - below) * np.maximum(share, 0)
            climbed[margin < 0] = -1
        if not (climbed >= 0).any():
            break
        kept = np.flatnonzero(chance > _NEGLIGIBLE)
        places, pixels, margin, below = places[kept], pixels.take(kept, 1), climbed[kept], rung
    return torch.from_numpy(field.reshape(presence.shape))


def _exceedance(pixels: np.ndarray, rung: float) -> np.ndarray:
    presence, location, scale = pixels
    return presence / (1 + np.exp(np.minimum((rung - location) / scale, 20)))


def _log_odds(chance: np.ndarray) -> np.ndarray:
    return np.log((chance + 1e-6) / (1 + 1e-6 - chance))


def _cut(chance: np.ndarray) -> np.ndarray:
    """The probability above which lie as many pixels as all the probabilities add up to."""
    stride = len(chance) // _SAMPLE_PIXELS | 1
    sample = np.sort(chance[::stride])
    wanted = round(float(sample.sum()))
    cut = sample[-wanted] if wanted else np.float32(1)
    return np.clip(cut, _LOWEST_CUT, _HIGHEST_CUT)
