"""Arithmetic in which 0/0 is undefined, quietly."""

import numpy as np


def ratio(top: np.ndarray, bottom: np.ndarray) -> np.ndarray:
    """NaN where `bottom` is zero."""
    return top / np.where(bottom == 0, np.nan, bottom)


def mean_defined(values: np.ndarray, axis: int = -1) -> np.ndarray:
    """The mean of the values that are not NaN."""
    return ratio(np.nansum(values, axis), np.sum(~np.isnan(values), axis))
