"""Errors in the field's own units, and the picture scores of the satellite paper."""

import numpy as np

# The paper scores pictures scaled from 0 to 1. Here 0 stands for 310 K and 1 for 185 K.
WARMEST_KELVIN, KELVIN_RANGE = 310.0, 125.0
_WINDOW = 7


def error_sums(forecast: np.ndarray, observed: np.ndarray) -> tuple[float, float]:
    """The sums of absolute and of squared error of a frame, NaN on either side left out."""
    error = np.abs(forecast - observed)
    np.fmax(error, 0, out=error)
    # Rows are summed in single precision, and their sums in double.
    absolute, squared = error.sum(1), np.einsum("ij,ij->i", error, error)
    return float(absolute.sum(dtype=float)), float(squared.sum(dtype=float))


def psnr_db(mse: np.ndarray) -> np.ndarray:
    """Peak signal-to-noise ratio of an error in kelvin squared; NaN for a perfect forecast."""
    return 10 * np.log10(KELVIN_RANGE**2 / np.where(mse > 0, mse, np.nan))


def similarity_sum(forecast: np.ndarray, observed: np.ndarray) -> tuple[float, int]:
    """SSIM summed over the 7 x 7 windows with no missing pixel, and the number of them.

    As scikit-image's defaults, on the 0 to 1 scale (310 K - T) / 125 K.
    """
    if min(observed.shape) < _WINDOW:
        return 0.0, 0
    # Centred on the middle of the scale, so that single precision holds the variances.
    middle = WARMEST_KELVIN - KELVIN_RANGE / 2
    first, second = ((middle - kelvin) / KELVIN_RANGE for kelvin in (forecast, observed))
    mean_first, mean_second = _window_mean(first), _window_mean(second)
    sample = _WINDOW**2 / (_WINDOW**2 - 1)
    variances = sample * (_window_mean(first**2 + second**2) - mean_first**2 - mean_second**2)
    gap = mean_first - mean_second
    variance_of_error = sample * (_window_mean((first - second) ** 2) - gap**2)
    luminance = 1 - gap**2 / ((mean_first + 0.5) ** 2 + (mean_second + 0.5) ** 2 + 0.01**2)
    similarity = luminance * (1 - variance_of_error / (variances + 0.03**2))
    whole = similarity[~np.isnan(similarity)]
    return float(whole.sum(dtype=float)), whole.size


def _window_mean(field: np.ndarray) -> np.ndarray:
    """Over each whole window, as runs of 4 + 2 + 1 pixels down and then across."""
    for _ in range(2):
        pairs = field[:-1] + field[1:]
        field = (pairs[:-5] + pairs[2:-3] + pairs[4:-1] + field[6:]).T
    return field / _WINDOW**2
