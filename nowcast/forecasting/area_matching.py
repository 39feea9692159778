"""From a distribution for each pixel to one field in which strong cores don't fade."""

import numpy as np
from torch import Tensor

from nowcast.forecasting.bands import bands
from nowcast.networks.distribution import Distribution
from nowcast.networks.tiling import large_zeros

_SPACING = 5 / 70
_RUNGS = [_SPACING * number for number in range(1, 16)]
_LOWEST_CUT, _HIGHEST_CUT = 0.02, 0.98
_NEGLIGIBLE = 0.002
_SAMPLE_PIXELS = 8000


def area_matched(distribution: Distribution, covered: Tensor) -> Tensor:
    """The scaled field whose area above each rung is the area that the distribution expects.

    At each rung the likeliest pixels are kept, as many as the probabilities add up to; between
    rungs the value is interpolated. The parameters are one lead's, shaped like `covered`.
    """
    parts = [_wet_pixels(distribution.at(rows), covered[rows]) for rows in bands(covered.shape)]
    cuts = _cuts([pixels for _, pixels in parts])
    field = large_zeros(covered.shape)
    for rows, (places, pixels) in zip(bands(covered.shape), parts, strict=True):
        _fill(field[rows].view(-1).numpy(), places, pixels, cuts)
    return field


def _wet_pixels(distribution: Distribution, covered: Tensor) -> tuple[np.ndarray, np.ndarray]:
    """Where echo is possible, and there its probability, location and scale."""
    presence = (distribution.presence.sigmoid() * covered).numpy()
    places = np.flatnonzero(presence > _LOWEST_CUT)
    parameters = presence, distribution.location.numpy(), distribution.scale.numpy()
    return places, np.stack([parameter.take(places) for parameter in parameters])


def _fill(field: np.ndarray, places: np.ndarray, pixels: np.ndarray, cuts: list[float]) -> None:
    margin = _margin(pixels, _RUNGS[0], cuts[0])
    for rung, cut in zip(_RUNGS, cuts[1:], strict=False):
        reached = np.flatnonzero(margin >= 0)
        if not reached.size:
            break
        places, pixels, here = places.take(reached), pixels.take(reached, 1), margin.take(reached)
        margin = _margin(pixels, rung + _SPACING, cut)
        field[places] = rung + _SPACING * here / (here - np.minimum(margin, -1e-9))


def _margin(pixels: np.ndarray, rung: float, cut: float) -> np.ndarray:
    """How far the value that each pixel exceeds with probability `cut` lies above the rung."""
    presence, location, scale = pixels
    return location - rung + scale * np.log(np.maximum(presence * (1 / cut) - 1, 1e-9))


def _cuts(parts: list[np.ndarray]) -> list[float]:
    """For each rung, the probability above which lie as many pixels as are expected there.

    The pixels that matter are fewer at each rung, and a sample of them stands for the many.
    """
    cuts = []
    stride = sum(part.shape[1] for part in parts) // _SAMPLE_PIXELS | 1
    sample = np.hstack([part[:, ::stride] for part in parts])
    for rung in _RUNGS:
        sample, chance = _possible(sample, rung)
        if stride > 1 and chance.sum() < _SAMPLE_PIXELS / 20:
            # Too rare for the sample: from here on, look at every pixel that could get so far.
            stride, sample = 1, np.hstack([_possible(part, rung)[0] for part in parts])
            sample, chance = _possible(sample, rung)
        wanted = round(float(chance.sum()))
        cut = float(np.partition(chance, -wanted)[-wanted]) if wanted else 1.0
        cuts.append(min(max(cut * (1 - 1e-5), _LOWEST_CUT), _HIGHEST_CUT))
    return cuts


def _possible(pixels: np.ndarray, rung: float) -> tuple[np.ndarray, np.ndarray]:
    """The pixels that could reach the rung, and their chances."""
    presence, location, scale = pixels
    chance = presence / (1 + np.exp(np.minimum((rung - location) / scale, 20)))
    possible = np.flatnonzero(chance > _NEGLIGIBLE)
    return pixels.take(possible, 1), chance.take(possible)
