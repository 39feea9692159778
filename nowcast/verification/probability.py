"""Scores of probabilities and of ensemble members."""

import numpy as np

# Classes of forecast probability, centred on 0, 0.1, ..., 1.
CHANCES = np.linspace(0, 1, 11)


def reliability_sums(chance: np.ndarray, happened: np.ndarray) -> np.ndarray:
    """For each class (chance, 3): its forecasts, their summed probability, and events seen."""
    classes = np.rint(chance * (len(CHANCES) - 1)).astype(np.intp)
    sums = [np.bincount(classes, weights, len(CHANCES)) for weights in (None, chance, happened)]
    return np.stack(sums, axis=-1)


def brier_sum(chance: np.ndarray, happened: np.ndarray) -> float:
    return float(np.square(chance - happened).sum(dtype=float))


def crps_sum(members: np.ndarray, observed: np.ndarray) -> float:
    """CRPS of members (member, y, x), summed over observed pixels: E|X - y| - E|X - X'| / 2.

    This is the score of the members as they are, not the "fair" one of an endless ensemble.
    """
    size = len(members)
    # Clear air is most of the grid and adds nothing.
    wrong = (members != observed).any(0) & ~np.isnan(observed)
    errors = np.ascontiguousarray((members[:, wrong] - observed[wrong]).T)
    errors.sort(axis=1)
    spread = errors.sum(0, dtype=float) @ (2 * np.arange(size) - size + 1) / size**2
    return float(np.abs(errors).sum(dtype=float) / size - spread)
