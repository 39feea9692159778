"""How far a pixel's rain is tied to its neighbours': the region radius."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage
from scipy.special import xlogy

LINKED = 0.8
MAX_RADIUS = 8
_SAMPLES, _FEWEST_SAMPLES = 500, 50
_CUTS = 48  # places where the optimised axis may be cut


@dataclass(frozen=True)
class RegionRadius:
    """MIC and Pearson correlation at radii 1, 2, ... pixels; NaN with too little echo."""

    mic: np.ndarray
    pearson: np.ndarray

    @property
    def linked_pixels(self) -> int:
        """The greedy search: widen while both measures exceed 0.8. Zero if none does."""
        return int(np.cumprod((self.mic > LINKED) & (self.pearson > LINKED)).sum())

    @property
    def pixels(self) -> int:
        return max(self.linked_pixels, 1)


def region_radius(total: np.ndarray) -> RegionRadius:
    """Compare each wet pixel of a rain total (y, x) with the mean of the square ring around it."""
    missing = ~np.isfinite(total)
    values = np.where(missing, 0, total).astype(float)
    clear_of_gaps = ~ndimage.maximum_filter(missing, 2 * MAX_RADIUS + 1, mode="constant", cval=1)
    wet = np.flatnonzero((values > 0) & clear_of_gaps)
    mic, pearson = np.full((2, MAX_RADIUS), np.nan)
    if len(wet) < _FEWEST_SAMPLES or np.ptp(values.flat[wet]) == 0:
        return RegionRadius(mic, pearson)
    chosen = np.random.default_rng(0).permutation(wet)[:_SAMPLES]
    centre = inner = values.flat[chosen]
    for radius in range(1, MAX_RADIUS + 1):
        side = 2 * radius + 1
        square = ndimage.uniform_filter(values, side).flat[chosen] * side**2
        ring, inner = (square - inner).round(6), square
        if np.ptp(ring) > 0:
            mic[radius - 1] = maximal_information(centre, ring)
            pearson[radius - 1] = np.corrcoef(centre, ring)[0, 1]
    return RegionRadius(mic, pearson)


def maximal_information(x: np.ndarray, y: np.ndarray) -> float:
    """MIC = max over a-by-b grids with a b <= n^0.6 of I(a, b) / log min(a, b), from 0 to 1.

    One axis is split into equal counts and the other is optimised by dynamic programming, then
    the two swap. Tied values stay in one bin.
    """
    cells = max(int(len(x) ** 0.6), 4)
    best = 0.0
    for split, optimised in ((x, y), (y, x)):
        slots = _equal_counts(optimised, _CUTS)
        for wanted in range(2, cells // 2 + 1):
            rows = _equal_counts(split, wanted)
            if (made := rows.max() + 1) > 1:
                information = _best_information(slots, rows, cells // wanted)
                columns = np.arange(2, len(information) + 2)
                best = max(best, (information / np.log(np.minimum(columns, made))).max())
    return float(min(best, 1.0))


def _equal_counts(values: np.ndarray, bins: int) -> np.ndarray:
    rank = np.searchsorted(np.sort(values), values)
    return np.unique(rank * bins // len(values), return_inverse=True)[1]


def _best_information(slots: np.ndarray, rows: np.ndarray, most_columns: int) -> np.ndarray:
    """The largest mutual information with at most 2, 3, ... columns, each a run of slots."""
    counts = np.zeros((slots.max() + 2, rows.max() + 1))
    np.add.at(counts, (slots + 1, rows), 1 / len(rows))
    running = counts.cumsum(axis=0)
    runs = np.maximum(running[None] - running[:, None], 0)  # (from, to, row)
    size = runs.sum(axis=-1)
    # Minus the share of the rows' conditional entropy that a column from..to carries.
    worth = xlogy(runs, runs).sum(axis=-1) - xlogy(size, size)
    worth[np.tril_indices(len(worth), -1)] = -np.inf
    best, information = worth[0], []
    for _ in range(most_columns - 1):
        best = (best[:, None] + worth).max(axis=0)
        information.append(best[-1] - worth[0, -1])
    return np.array(information)
