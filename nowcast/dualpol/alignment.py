"""The frame that moves with the echo."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from nowcast.motion.advection import displacements, resize, warp
from nowcast.motion.flow import estimate_flow

_FULL_SCALE_DBZ = 70


@dataclass(frozen=True)
class Motion:
    """A steady flow, in pixels a step, over a grid padded to a multiple of 32."""

    flow: torch.Tensor
    shape: tuple[int, int]

    @classmethod
    def of(cls, zh: np.ndarray, ages: Sequence[float]) -> "Motion":
        """From two or more scans (time, y, x) that are `ages` steps older than the last."""
        frames = _padded(zh, np.nan)[None]
        scaled = (frames.nan_to_num() / _FULL_SCALE_DBZ).clamp(max=1)
        flow = estimate_flow(scaled, frames.isfinite(), (-np.diff(ages)).tolist())
        return cls(flow, (zh.shape[-2], zh.shape[-1]))

    def carried(self, fields: np.ndarray, steps: float) -> np.ndarray:
        """Fields (..., y, x) moved on, with NaN flowing in.

        Each pixel takes its nearest source: interpolating would smooth the older scans' noise,
        which a fitted model would take for signal.
        """
        if steps == 0:
            return fields
        height, width = self.shape
        padded = [-(-side // 32) * 32 for side in self.shape]
        shift = resize(displacements(self.flow, [steps])[0], padded)[0, :, :height, :width]
        right, down = shift.round().long().numpy()
        row, column = np.arange(height)[:, None] - down, np.arange(width) - right
        inside = (row >= 0) & (row < height) & (column >= 0) & (column < width)
        flat = fields.reshape(*fields.shape[:-2], -1)
        return np.where(inside, flat.take(row * width + column, axis=-1, mode="clip"), np.nan)

    def advected(self, fields: np.ndarray) -> np.ndarray:
        """Fields (..., lead, y, x) moved 1, 2, ... steps on, linearly, with zero flowing in."""
        height, width = self.shape
        moved = np.empty_like(fields)
        for lead, shift in enumerate(displacements(self.flow, range(1, fields.shape[-3] + 1))):
            frames = fields[..., lead, :, :]
            warped = warp(_padded(frames.reshape(-1, height, width), 0)[None], shift)
            moved[..., lead, :, :] = warped[0, :, :height, :width].numpy().reshape(frames.shape)
        return moved


def _padded(frames: np.ndarray, value: float) -> torch.Tensor:
    height, width = frames.shape[-2:]
    tensor = torch.tensor(frames, dtype=torch.float32)
    return functional.pad(tensor, (0, -width % 32, 0, -height % 32), value=value)
