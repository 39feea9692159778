"""Peaks over threshold: how likely and how large the strongest cells are."""

from dataclasses import dataclass

import numpy as np
from scipy import ndimage, optimize, stats
from skimage.morphology import h_maxima

FEWEST_PEAKS = 30
_ENOUGH_PEAKS = 50
_THRESHOLDS_DBZ = (45.0, 40.0, 35.0, 30.0)
# Two maxima are one cell unless the echo between them dips this far and they lie this far apart.
_DIP_DB, _APART_KM = 3.0, 5.0


@dataclass(frozen=True)
class Tail:
    """A generalised Pareto law for cells' peaks: P(peak > u + y) = (1 + xi y / beta)^(-1 / xi)."""

    threshold_dbz: float
    shape: float
    scale_db: float

    def chance_over(self, dbz: np.ndarray | float) -> np.ndarray:
        """For a cell that passes the threshold."""
        return stats.genpareto.sf(dbz, self.shape, self.threshold_dbz, self.scale_db)

    def size_dbz(self, one_in: float) -> float:
        """The peak that one in so many cells over the threshold exceeds."""
        chance = 1 / max(one_in, 1)
        return float(stats.genpareto.isf(chance, self.shape, self.threshold_dbz, self.scale_db))


@dataclass(frozen=True)
class Extremes:
    """One peak for each cell over the threshold. Without a `tail`, `declined` says why."""

    threshold_dbz: float
    peaks: np.ndarray
    minutes: float
    tail: Tail | None = None
    declined: str = ""


def fit_tail(peaks: np.ndarray, threshold_dbz: float) -> Tail:
    """Maximum likelihood. Below a shape of -1 the likelihood has no maximum."""
    excess = peaks[peaks > threshold_dbz].astype(float) - threshold_dbz
    found = optimize.minimize(
        lambda p: min(stats.genpareto.nnlf((p[0], 0, np.exp(p[1])), excess), 1e12),
        [0.1, np.log(excess.mean())],
        method="Nelder-Mead",
        bounds=[(-0.95, 1), (None, None)],
    )
    return Tail(threshold_dbz, float(found.x[0]), float(np.exp(found.x[1])))


def cell_peaks(strongest: np.ndarray, pixel_km: float) -> np.ndarray:
    """Each cell's peak over 30 dBZ, from the maximum over time in the frame of the echo."""
    field = np.nan_to_num(strongest)
    if field.max() < min(_THRESHOLDS_DBZ):
        return np.empty(0)
    side = 2 * max(round(_APART_KM / pixel_km / 2), 1) + 1
    summits = h_maxima(field, _DIP_DB).astype(bool) & (field >= min(_THRESHOLDS_DBZ))
    cells, count = ndimage.label(ndimage.maximum_filter(summits, side))
    return np.sort(ndimage.maximum(field * summits, cells, np.arange(1, count + 1)))


def find_extremes(moving: np.ndarray, pixel_km: float, minutes: float) -> Extremes:
    """Fit the tail of scans (time, y, x) in the frame that moves with the echo.

    The threshold is the highest that leaves 50 cells, or else the lowest.
    """
    strongest = np.fmax.reduce(moving, axis=0)
    peaks = cell_peaks(strongest, pixel_km)
    enough = (u for u in _THRESHOLDS_DBZ if (peaks >= u).sum() >= _ENOUGH_PEAKS)
    threshold = next(enough, min(_THRESHOLDS_DBZ))
    peaks = peaks[peaks >= threshold]
    if len(peaks) < FEWEST_PEAKS:
        reason = f"Only {len(peaks)} cells reach {threshold:g} dBZ; a fit needs {FEWEST_PEAKS}."
        return Extremes(threshold, peaks, minutes, declined=reason)
    if (peaks == peaks[-1]).sum() >= max(4, 0.03 * len(peaks)) and _piled_up(strongest):
        reason = f"The data are capped at {peaks[-1]:g} dBZ, so the tail can't be seen."
        return Extremes(threshold, peaks, minutes, declined=reason)
    # Rounded values stand for their class, which starts half-way from the class below.
    below = strongest[strongest < threshold].max(initial=threshold - 1)
    return Extremes(threshold, peaks, minutes, fit_tail(peaks, float(below + peaks[0]) / 2))


def _piled_up(field: np.ndarray) -> bool:
    """A true tail thins out; under a cap the top value is far more common than that."""
    counts = np.unique(field[field > 0], return_counts=True)[1]
    return bool(len(counts) < 2 or counts[-1] >= 0.25 * counts[-2])
