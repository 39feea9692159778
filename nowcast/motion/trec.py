"""TREC: tracking radar echoes by correlation (Rinehart and Garvey 1978)."""

import math

import torch
from torch import Tensor
from torch.nn import functional as F

from nowcast.motion.advection import FLOW_CELL_PX, resize
from nowcast.motion.flow import gaussian_blur

_SEARCH_CELLS = 7
_BOX_CELLS = 24
_BOX_SPACING = 8
_MIN_CORRELATION = 0.5
_MIN_VARIANCE = 1e-4
_OUTLIER_SHARE = 0.45  # of the local mean vector: about 25 degrees off its direction


@torch.no_grad()
def trec_flow(earlier: Tensor, later: Tensor, reach_px: float) -> Tensor:
    """The displacement between two (y, x) frames that maximises each box's Pearson correlation.

    Weak, empty and outlying vectors take the mean of their neighbours. The result is laid out
    like that of `estimate_flow`.
    """
    flow_shape = [side // FLOW_CELL_PX for side in later.shape]
    pool = max(1, min(math.ceil(reach_px / _SEARCH_CELLS), min(later.shape) // 32))
    earlier, later = (F.avg_pool2d(frame[None, None], pool) for frame in (earlier, later))
    vectors, peak = _peaks(_correlations(earlier, later))
    weight = peak * (peak > _MIN_CORRELATION)
    around = _local_mean(vectors, weight, 3)
    tolerance = _OUTLIER_SHARE * around.norm(dim=0) + 0.5
    weight = weight * ((vectors - around).norm(dim=0) <= tolerance)
    return resize(pool * _local_mean(vectors, weight, 1)[None], flow_shape)


def _box_mean(field: Tensor) -> Tensor:
    blocks = F.avg_pool2d(field, _BOX_SPACING, ceil_mode=True)
    width = _BOX_CELLS // _BOX_SPACING
    return F.avg_pool2d(F.pad(blocks, [width // 2] * 4), width, 1)


def _correlations(earlier: Tensor, later: Tensor) -> Tensor:
    """(row shift, column shift, box row, box column)."""
    rows, columns = later.shape[-2:]
    padded = F.pad(earlier, [_SEARCH_CELLS] * 4)[0, 0]
    mean = _box_mean(later)
    variance = _box_mean(later * later) - mean**2
    by_row = []
    for top in range(2 * _SEARCH_CELLS, -1, -1):
        moved = padded[top : top + rows].unfold(1, columns, 1).transpose(0, 1).flip(0)[None]
        moved_mean = _box_mean(moved)
        moved_variance = _box_mean(moved * moved) - moved_mean**2
        covariance = _box_mean(moved * later) - moved_mean * mean
        spread = variance.clamp(min=_MIN_VARIANCE) * moved_variance.clamp(min=_MIN_VARIANCE)
        by_row.append(covariance / spread.sqrt())
    return torch.cat(by_row)


def _peaks(correlation: Tensor) -> tuple[Tensor, Tensor]:
    """Each box's best shift, refined by a parabola, and its correlation: 0 on the search's rim."""
    side = len(correlation)
    flat = correlation.flatten(0, 1)
    peak, best = flat.max(0)
    shifts, inside = [], torch.ones_like(peak)
    for stride in (1, side):
        low, high = (flat.gather(0, (best + s)[None] % side**2)[0] for s in (-stride, stride))
        offset = 0.5 * (high - low) / (2 * peak - low - high).clamp(min=1e-6)
        whole = best // stride % side - _SEARCH_CELLS
        shifts.append(whole + offset.clamp(-0.5, 0.5))
        inside *= whole.abs() < _SEARCH_CELLS
    return torch.stack(shifts), peak * inside


def _local_mean(vectors: Tensor, weight: Tensor, sigma: float) -> Tensor:
    terms = torch.cat([vectors * weight, weight[None]])
    terms = (
        gaussian_blur(terms, sigma)
        + 0.05 * gaussian_blur(terms, 5)
        + 0.005 * terms.mean((1, 2), keepdim=True)
    )
    return terms[:2] / terms[2].clamp(min=1e-9)
