"""Intervals for pooled scores, by resampling whole events or blocks of issue times."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from nowcast.verification.pooling import mean_defined

RESAMPLES = 1000


@dataclass(frozen=True)
class Interval:
    """An estimate and its 95 % limits, which are NaN where the sample is too small for any."""

    estimate: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @property
    def excludes_zero(self) -> np.ndarray:
        return (self.low > 0) | (self.high < 0)


def interval(
    statistic: Callable[[np.ndarray], np.ndarray], sums: np.ndarray, block: int = 1
) -> Interval:
    """Bootstrap a statistic of pooled sums.

    `sums` is (sample, ...): counts or error sums for each event or issue time. `statistic` takes
    pooled sums (resample, ...) and returns (resample, ...); take a difference between models in it
    to pair them. Runs of `block` neighbours are drawn together, around a circle.

    Percentiles of the resamples are far too narrow for the handful of blocks that a storm gives,
    so the limits are the estimate -/+ Student's t times the bootstrap's standard error.
    """
    samples = len(sums)
    estimate = statistic(sums.sum(0, keepdims=True))[0]
    if samples < max(3, 2 * block):
        unknown = np.full_like(estimate, np.nan, dtype=float)
        return Interval(estimate, unknown, unknown)
    resampled = statistic(np.tensordot(_times_drawn(samples, block), sums, 1))
    variance = mean_defined((resampled - mean_defined(resampled, 0)) ** 2, 0)
    blocks = samples / block
    # Overlapping blocks carry up to half as many degrees of freedom again as disjoint ones.
    freedom = (blocks - 1) * 3 * block**2 / (2 * block**2 + 1)
    margin = stdtrit(freedom, 0.975) * np.sqrt(variance * blocks / (blocks - 1))
    return Interval(estimate, estimate - margin, estimate + margin)


def _times_drawn(samples: int, block: int) -> np.ndarray:
    """(resample, sample). Seeded, so that the page and the command give the same limits."""
    starts = np.random.default_rng(0).integers(samples, size=(RESAMPLES, -(-samples // block), 1))
    drawn = (starts + np.arange(block)).reshape(RESAMPLES, -1)[:, :samples] % samples
    times = np.zeros((RESAMPLES, samples))
    np.add.at(times, (np.arange(RESAMPLES)[:, None], drawn), 1)
    return times
