"""Changing the pixel size of frames, to bring a case within what a network was trained on."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F


def _rescale(field: Tensor, shape: Sequence[int]) -> Tensor:
    """Plain averaging or interpolation of (time, y, x) without missing values."""
    if field.shape[-2:] == tuple(shape):
        return field
    mode = "area" if shape[0] < field.shape[-2] else "bilinear"
    return F.interpolate(field[None], tuple(shape), mode=mode)[0]


def resample(frames: np.ndarray, shape: Sequence[int], decibels: bool) -> np.ndarray:
    """Frames (time, y, x) on another grid over the same domain.

    `decibels` are averaged in linear Z, so that cores keep their strength. A new pixel has data
    if at least half of it was observed.
    """
    if frames.shape[-2:] == tuple(shape):
        return frames
    in_linear_z = decibels and shape[0] < frames.shape[-2]
    resampled = []
    for frame in torch.from_numpy(frames).split(1):
        linear = 10 ** (frame / 10) if in_linear_z else frame
        share = _rescale(frame.isfinite().float(), shape)
        mean = _rescale(linear.nan_to_num(), shape) / share
        resampled.append(
            (10 * mean.log10() if in_linear_z else mean).where(share >= 0.5, torch.nan)
        )
    return torch.cat(resampled).numpy()
