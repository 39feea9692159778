"""A history as tensors on a model's own grid: evenly spaced in time, padded, with its flow."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from nowcast.caching import BoundedCache, kept_property
from nowcast.forecasting.bands import bands
from nowcast.forecasting.device import best_device
from nowcast.forecasting.history import ON_TIME_STEPS, History
from nowcast.forecasting.resampling import resample
from nowcast.motion.advection import warp
from nowcast.motion.flow import FLOW_FRAMES, USUAL_REACH_PX, estimate_flow
from nowcast.networks.layers import SIDE_MULTIPLE
from nowcast.networks.tiling import large_zeros

_FASTEST_KM_H = 130
_FLOWS: BoundedCache[Tensor] = BoundedCache(32)


class Scene:
    """`field_only` tells a method that nobody will ask for its probabilities or members."""

    def __init__(
        self, history: History, shape: tuple[int, int] | None = None, field_only: bool = False
    ) -> None:
        self.history, self.field_only = history, field_only
        self.shape = shape or (history.scans.shape[1], history.scans.shape[2])
        self.padded_shape = [side + -side % SIDE_MULTIPLE for side in self.shape]
        self.pixel_km = history.pixel_km * history.scans.shape[1] / self.shape[0]
        self.reach_px = _FASTEST_KM_H * history.step_minutes / 60 / self.pixel_km

    @kept_property
    def scans(self) -> np.ndarray:
        """In the case's own unit, NaN for no data."""
        return resample(self.history.scans, self.shape, self.history.kind == "radar")

    @kept_property
    def covered(self) -> np.ndarray:
        return ~np.isnan(self.scans[-1])

    def scaled(self, indices: Sequence[int]) -> tuple[Tensor, Tensor]:
        """These scans as a network reads them, and their validity: each (1, time, y, x)."""
        frames = large_zeros((1, len(indices), *self.padded_shape), best_device())
        valid = torch.zeros_like(frames, dtype=torch.bool)
        for place, index in enumerate(indices):
            for rows in bands(self.shape):
                unit = torch.from_numpy(self.history.scaling.for_network(self.scans[index, rows]))
                self.crop(valid[0, place])[rows] = ~unit.isnan()
                self.crop(frames[0, place])[rows] = unit.nan_to_num_()
        return frames, valid

    @kept_property
    def flow(self) -> Tensor:
        """Pixels a step. Models that read the same scans share it."""
        history = self.history
        recent = range(len(history.ages))[-FLOW_FRAMES:]
        intervals = (-np.diff(history.ages[recent])).tolist()
        reach_px = max(self.reach_px, USUAL_REACH_PX)
        key = history.scan_keys[-FLOW_FRAMES:], *intervals, self.shape, reach_px, history.scaling
        return _FLOWS.get(key, lambda: estimate_flow(*self.scaled(recent), intervals, reach_px))

    def sequence(self) -> tuple[Tensor, Tensor]:
        """A frame for every slot. A missing one is the nearest scan, moved along the flow."""
        scans, offsets = zip(*self.history.sources, strict=True)
        frames, valid = self.scaled(scans)
        for slot, offset in enumerate(offsets):
            if abs(offset) > ON_TIME_STEPS:
                both = torch.stack([frames[:, slot], valid[:, slot]], 1)
                frames[:, slot], known = warp(both, self.flow * offset, "border").unbind(1)
                valid[:, slot] = known > 0.5
        return frames, valid

    def without_holes(self, frames: Tensor, valid: Tensor) -> Tensor:
        """For methods that can't be told of missing data: clear air, or the nearest cloud."""
        if self.history.kind == "radar" or bool(valid.all()):
            return frames
        from scipy.ndimage import distance_transform_edt

        filled = []
        for frame, known in zip(frames[0], valid[0].cpu().numpy(), strict=True):
            nearest = distance_transform_edt(
                known == 0, return_distances=False, return_indices=True
            )
            filled.append(frame[tuple(torch.from_numpy(nearest).to(frame.device))])
        return torch.stack(filled)[None]

    def padded(self, index: int) -> Tensor:
        """A scan in its own unit, (1, 1, y, x), NaN where there is no data."""
        scan = torch.full((1, 1, *self.padded_shape), torch.nan, device=best_device())
        self.crop(scan).copy_(torch.from_numpy(self.scans[index]))
        return scan

    def newest(self) -> Tensor:
        scan = self.padded(-1)
        return self.without_holes(scan.nan_to_num(), ~scan.isnan())

    def crop(self, padded: Tensor) -> Tensor:
        return padded[..., : self.shape[0], : self.shape[1]]
