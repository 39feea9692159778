"""Ensemble members: each pixel's quantile is drawn from noise that moves with the flow."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor

from nowcast.forecasting.bands import bands
from nowcast.motion.advection import FLOW_CELL_PX, resize
from nowcast.networks.distribution import Distribution
from nowcast.networks.tiling import large_zeros

# The noise's power falls as wavenumber ^ -slope at wavelengths under its outer scale. Errors grow
# in size with the lead, so each renewal has its own (outer scale in pixels, slope). Chosen on
# validation, to give members the observed spectrum.
_SPECTRA = ((30.0, 3.0), (60.0, 4.0), (90.0, 4.0))
_RENEWAL_STEPS = 8.0  # after this many steps the noise has nothing in common with itself
_DRY_LOG_ODDS = -6.0


def draw_members(
    distribution: Distribution, shifts: Sequence[Tensor], leads: Sequence[float], count: int
) -> Tensor:
    """Scaled fields (member, lead, y, x). `shifts` are each lead's displacement on the padded grid.

    Members come in pairs with opposite noise, which covers the distribution with fewer of them.
    The noise is seeded, so the same forecast has the same members.
    """
    rows, columns = distribution.presence.shape[1:]
    padded = [FLOW_CELL_PX * side for side in shifts[0].shape[-2:]]
    members = large_zeros((count, len(leads), rows * columns))
    noises: dict[int, Tensor] = {}
    for index, (lead, shift) in enumerate(zip(leads, shifts, strict=True)):
        here = Distribution(*(parameter[index].flatten() for parameter in distribution))
        wet = (here.presence > _DRY_LOG_ODDS).nonzero()[:, 0]
        row, column = wet // columns, wet % columns
        dx, dy = resize(shift, padded)[0][:, row, column].round().long()
        sources = (row - dy) % rows * columns + (column - dx) % columns
        era, phase = divmod(lead / _RENEWAL_STEPS, 1)
        noises = {
            key: noises[key] if key in noises else _noise((rows, columns), (count + 1) // 2, key)
            for key in (int(era), int(era) + 1)
        }
        angle = phase * math.pi / 2
        for part in bands((len(wet), count)):
            early, late = (noise.index_select(0, sources[part]) for noise in noises.values())
            normal = early.mul_(math.cos(angle)).add_(late, alpha=math.sin(angle))
            chance, places = torch.special.ndtr(normal).T.contiguous(), wet[part]
            chances = torch.stack([chance, 1 - chance], 1).flatten(0, 1)[:count]
            members[:, index].index_copy_(1, places, here.at(places).exceeded_with(chances))
    return members.unflatten(-1, (rows, columns))


def _noise(shape: tuple[int, int], count: int, renewal: int) -> Tensor:
    """Periodic Gaussian fields of unit variance, (pixel, count)."""
    down, across = torch.fft.fftfreq(shape[0])[:, None], torch.fft.fftfreq(shape[1])
    outer_px, slope = _SPECTRA[min(renewal, len(_SPECTRA) - 1)]
    amplitude = (down**2 + across**2 + outer_px**-2) ** (-slope / 4)
    amplitude = (amplitude / amplitude.square().mean().sqrt())[:, : shape[1] // 2 + 1]
    generator = torch.Generator().manual_seed(renewal)
    fields = torch.empty(count, *shape)
    for field in fields:
        white = torch.randn(shape, generator=generator)
        field.copy_(torch.fft.irfft2(torch.fft.rfft2(white) * amplitude, shape))
    return fields.flatten(1).T.contiguous()
