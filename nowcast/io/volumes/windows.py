"""Counting over neighbouring gates."""

import numpy as np


def count_around(mask: np.ndarray, rays: int, gates: int) -> np.ndarray:
    """True gates within so many rays and gates each way, around the full circle; up to 255.

    Shifted sums of bytes are several times as fast as a general filter.
    """
    ones = mask.view(np.uint8)
    across = ones.copy()
    for shift in range(1, min(rays + 1, len(ones))):
        across[shift:] += ones[:-shift]
        across[:shift] += ones[-shift:]
        across[:-shift] += ones[shift:]
        across[-shift:] += ones[:shift]
    padded = np.pad(across, ((0, 0), (gates, gates)))
    line = padded.ravel()
    total = line.copy()
    for shift in range(1, gates + 1):
        total[shift:] += line[:-shift]
        total[:-shift] += line[shift:]
    return total.reshape(padded.shape)[:, gates : gates + mask.shape[1]]
