"""Errors of rain estimates, kept as sums so that they pool over scans, gauges and events."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

RAIN_MM_H, HEAVY_MM_H = 0.1, 10.0
CLASSES = ("all", "light", "heavy")


def error_sums(estimate: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """(class, sum): the count, and the sums of absolute, squared and signed error.

    The greater of truth and estimate sets the class, so that false heavy rain counts as well.
    """
    greater, error = np.maximum(estimate, truth), (estimate - truth).astype(float)
    light = error[(greater >= RAIN_MM_H) & (greater < HEAVY_MM_H)]
    heavy = error[greater >= HEAVY_MM_H]
    sums = np.array([[len(e), np.abs(e).sum(), e @ e, e.sum()] for e in (light, heavy)])
    return np.vstack([sums.sum(axis=0), sums])


def error_table(sums: Mapping[str, np.ndarray]) -> pd.DataFrame:
    """A row for each estimator and class of rain. Bias is the mean error, in mm/h."""
    index = pd.MultiIndex.from_product([list(sums), CLASSES], names=["estimator", "rain"])
    table = pd.DataFrame(np.vstack(list(sums.values())), index, ["count", "mae", "mse", "bias"])
    means = table[["mae", "mse", "bias"]].div(table["count"].replace(0, np.nan), axis=0)
    return means.assign(rmse=np.sqrt(means["mse"]), count=table["count"].astype(int))
