"""Running a convolutional function over a grid too large for one pass."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise, product

import numpy as np
import torch
from torch import Tensor

from nowcast.motion.advection import Window
from nowcast.networks.layers import SIDE_MULTIPLE

OnWindow = Callable[[Window], Sequence[Tensor]]


def large_zeros(shape: Sequence[int], device: torch.device | str = "cpu") -> Tensor:
    """NumPy asks for huge pages and torch doesn't, which makes a continent's far slower to fill."""
    if torch.device(device).type == "cpu":
        return torch.from_numpy(np.zeros(shape, np.float32))
    return torch.zeros(*shape, device=device)


@dataclass(frozen=True)
class Tiling:
    """Tiles span about `tile_px`, plus `halo_px` on each inner side, on multiples of 32 pixels."""

    tile_px: int
    halo_px: int

    def run(self, function: OnWindow, shape: Sequence[int]) -> Sequence[Tensor]:
        """`function` of the whole grid, from overlapping windows whose results fade together.

        Results may be coarser than the grid. If the device runs out of memory, tiles are halved.
        """
        try:
            return self._blend(function, *shape)
        except torch.OutOfMemoryError:
            if self.tile_px // 2 < self.halo_px:
                raise
        return replace(self, tile_px=self.tile_px // 2).run(function, shape)

    def _blend(self, function: OnWindow, height: int, width: int) -> Sequence[Tensor]:
        spans = product(self._spans(height), self._spans(width))
        windows = [Window(rows, columns, (height, width)) for rows, columns in spans]
        if len(windows) == 1:
            return function(windows[0])
        totals: list[Tensor] = []
        for window in windows:
            weights = cache(partial(self._weights, window))
            parts = function(window)
            for index, part in enumerate(parts):
                cell = (window.rows.stop - window.rows.start) // part.shape[-2]
                if index == len(totals):
                    shape = (*part.shape[:-2], height // cell, width // cell)
                    totals.append(large_zeros(shape, part.device))
                window.cut(totals[index]).addcmul_(part, weights(cell, part.device))
        return [total.to(part.dtype) for total, part in zip(totals, parts, strict=True)]

    def _weights(self, window: Window, cell: int, device: torch.device) -> Tensor:
        down = self._fade(window.rows, window.shape[0], cell)
        across = self._fade(window.columns, window.shape[1], cell)
        return torch.outer(down.to(device), across.to(device))

    def _spans(self, side: int) -> list[slice]:
        count = max(1, math.ceil((side - 2 * self.halo_px) / self.tile_px))
        starts = [round(side * i / count / SIDE_MULTIPLE) * SIDE_MULTIPLE for i in range(count)]
        return [
            slice(max(start - self.halo_px, 0), min(stop + self.halo_px, side))
            for start, stop in pairwise([*starts, side])
        ]

    def _fade(self, span: slice, side: int, cell: int) -> Tensor:
        """Weights that sum to 1 across neighbours, and are 0 over the outer half of the halo."""
        centres = torch.arange(span.start, span.stop, cell) + cell / 2
        weight = torch.ones_like(centres)
        if span.start > 0:
            weight *= ((centres - span.start) / self.halo_px - 0.5).clamp(0, 1)
        if span.stop < side:
            weight *= ((span.stop - centres) / self.halo_px - 0.5).clamp(0, 1)
        return weight
