"""How far a band has moved, by matching its echo with an earlier scan's.

Axes would be cheaper to compare, but in a ragged system an axis jumps from one row of cells to the
next while the echo moves steadily.
"""

import numpy as np
from scipy import ndimage, signal

from nowcast.squall.geometry import Band
from nowcast.squall.scans import PIXEL_KM

_PEAK_SHARE = 0.9  # the shifts that match this well are averaged, for a fraction of a pixel


def displacement_km(before: Band, now: Band, reach_km: float) -> complex:
    """East + 1j * north, at most `reach_km` long; NaN where nothing matches."""
    own = np.zeros(now.surroundings.shape, bool)
    own[now.pixels[0] - now.corner[0], now.pixels[1] - now.corner[1]] = True
    template = now.surroundings * ndimage.maximum_filter(own, 5).astype(np.float32)
    earlier = before.surroundings.astype(np.float32)
    match = signal.fftconvolve(template, earlier[::-1, ::-1])
    down, right = (
        np.arange(match.shape[i]) - earlier.shape[i] + 1 + now.corner[i] - before.corner[i]
        for i in (0, 1)
    )
    shifts = (right - 1j * down[:, None]) * PIXEL_KM
    match[np.abs(shifts) > reach_km] = 0
    if match.max() < 1:
        return complex(np.nan, np.nan)
    excess = match - _PEAK_SHARE * match.max()
    peaks = ndimage.label(excess > 0, np.ones((3, 3)))[0]
    best = peaks == peaks.flat[match.argmax()]
    return complex(np.average(shifts[best], weights=excess[best]))
