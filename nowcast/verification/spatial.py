"""Skill by scale: the fractions skill score (Roberts and Lean 2008) and the power spectrum."""

from functools import lru_cache

import numpy as np
from scipy import fft

from nowcast.verification.pooling import ratio

# Each is three of the one before, so a window's sum takes four additions of small integers.
WINDOWS = (1, 3, 9, 27, 81)
_MARGIN = WINDOWS[-1] // 2


def fraction_sums(said: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """The parts (window, 2) of FSS = sum(2 f o) / sum(f^2 + o^2).

    f and o are the shares of forecast and observed events in the window around each pixel.
    Beyond the grid there are no events.
    """
    sums = np.zeros((len(WINDOWS), 2))
    either = said | seen
    if not either.any():
        return sums
    box = (_reach(either.any(1)), _reach(either.any(0)))
    counts = np.pad(np.stack([said[box], seen[box]]), [(0, 0), *[(_MARGIN, _MARGIN)] * 2])
    counts = counts.view(np.uint8)
    for index, window in enumerate(WINDOWS):
        if step := window // 3:
            counts = counts.astype(np.min_scalar_type(window**2), copy=False)
            counts = counts[:, : -2 * step] + counts[:, step:-step] + counts[:, 2 * step :]
            counts = counts[..., : -2 * step] + counts[..., step:-step] + counts[..., 2 * step :]
        spare = slice(_MARGIN - window // 2, window // 2 - _MARGIN or None)
        forecast, observed = counts[:, spare, spare].astype(np.float32).reshape(2, -1)
        sums[index] = 2 * (forecast @ observed), forecast @ forecast + observed @ observed
    return sums / np.array(WINDOWS)[:, None] ** 4


def _reach(occupied: np.ndarray) -> slice:
    """The rows or columns whose windows can hold an event."""
    first, last = np.flatnonzero(occupied)[[0, -1]]
    return slice(max(first - _MARGIN, 0), last + _MARGIN + 1)


def wavelengths_px(shape: tuple[int, ...]) -> np.ndarray:
    """The centres of the spectrum's bands, a third of an octave apart, from 2 pixels up."""
    return 2 * 2 ** (np.arange(max(1, int(3 * np.log2(min(shape) / 8)))) / 3)


def power_spectrum(field: np.ndarray) -> np.ndarray:
    """Mean power in each band of `wavelengths_px`; white noise has its variance in every band.

    Missing pixels take the field's mean, and a Hann taper keeps the edges from adding power.
    """
    taper, bands, sizes, padded = _spectral_layout(field.shape)
    missing = np.isnan(field)
    if missing.all():
        return np.zeros(len(sizes))
    anomaly = field - field[~missing].mean()
    anomaly[missing] = 0
    power = np.abs(fft.rfft2(anomaly * taper, padded)).ravel() ** 2
    return ratio(np.bincount(bands, power, len(sizes) + 1)[:-1], sizes)


@lru_cache(maxsize=2)
def _spectral_layout(
    shape: tuple[int, ...],
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[int]]:
    """The taper, each frequency's band (one past the last for none), band sizes, the FFT's size."""
    taper = np.outer(*(np.hanning(side + 2)[1:-1] for side in shape))
    taper = (taper / np.linalg.norm(taper)).astype(np.float32)
    padded = [fft.next_fast_len(side, real=True) for side in shape]
    frequency = np.hypot(fft.fftfreq(padded[0])[:, None], fft.rfftfreq(padded[1])).ravel()
    count = len(wavelengths_px(shape))
    bands = np.rint(-3 * np.log2(2 * frequency.clip(min=1e-9))).astype(np.intp)
    bands[(bands < 0) | (bands > count)] = count
    return taper, bands, np.bincount(bands, minlength=count + 1)[:-1], padded
