"""Optical flow: Lucas-Kanade over several frames, from coarse to fine."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from nowcast.motion.advection import FLOW_CELL_PX, resize, warp

FLOW_FRAMES = 5
USUAL_REACH_PX = 30.0
_PYRAMID = (16, 16, 8, 8, 4, 4, 2)
_ROBUST_CONTRAST = 0.05
_LARGE_LEVEL = 2**21


@torch.no_grad()
def estimate_flow(
    frames: Tensor,
    valid: Tensor,
    intervals: Sequence[float] | None = None,
    reach_px: float = USUAL_REACH_PX,
) -> Tensor:
    """The steady flow, in pixels a step, that best explains the last five frames.

    `frames` (0..1) and `valid` are (batch, time, y, x), with sides that are multiples of 32.
    `intervals` are the steps between successive frames, 1 if not given. `reach_px` is the
    fastest motion sought. The result is (batch, 2, y / 16, x / 16).
    """
    frames, valid = frames[:, -FLOW_FRAMES:].float(), valid[:, -FLOW_FRAMES:]
    pairs = frames.shape[1] - 1
    elapsed = frames.new_tensor([1.0] * pairs if intervals is None else intervals[-pairs:])
    rows, columns = frames.shape[-2:]
    flow = frames.new_zeros(len(frames), 2, rows // FLOW_CELL_PX, columns // FLOW_CELL_PX)
    scales = list(_PYRAMID)
    while 2 * scales[0] < reach_px and min(rows, columns) >= 16 * scales[0]:
        scales[:0] = [2 * scales[0]] * 2
    levels = _pyramid(frames, valid, scales[0])
    for scale in scales:
        level = levels[scale]
        # A continent goes a pair of frames at a time: smaller arrays are reused, not mapped anew.
        group = pairs if level[0].numel() < _LARGE_LEVEL else 1
        terms = flow.new_zeros(())
        for first in range(0, pairs, group):
            part, trusted = (images[:, first : first + group + 1] for images in level)
            sums = _normal_equations(part, trusted, flow, scale, elapsed[first : first + group])
            terms = terms + sums * (group / pairs)
        flow = _solve(terms, flow, min(scale, FLOW_CELL_PX)).clamp(-reach_px, reach_px)
    return flow


def _pyramid(frames: Tensor, valid: Tensor, coarsest: int) -> dict[int, tuple[Tensor, Tensor]]:
    """For each scale, the smoothed frames and how far each pixel is clear of missing data."""
    levels = {}
    for power in range(1, round(math.log2(coarsest)) + 1):
        frames, valid = _halved(frames), _halved(valid)
        levels[2**power] = box_mean(frames), _eroded(valid)
    return levels


def box_mean(images: Tensor) -> Tensor:
    """Over 3 x 3 pixels."""
    return F.avg_pool2d(images, 3, 1, 1, count_include_pad=False)


def _halved(images: Tensor) -> Tensor:
    return torch.cat([F.avg_pool2d(image.float(), 2) for image in images.split(1, 1)], 1)


def _eroded(valid: Tensor) -> Tensor:
    """The minimum over 5 x 5 pixels; beyond the edge nothing is known."""
    padded = F.pad(valid, (2, 2, 2, 2))
    for axis in (-1, -2):
        size = valid.shape[axis]
        lowest = padded.narrow(axis, 0, size)
        for offset in range(1, 5):
            lowest = torch.minimum(lowest, padded.narrow(axis, offset, size))
        padded = lowest
    return padded


def _normal_equations(
    frames: Tensor, trusted: Tensor, flow: Tensor, scale: int, elapsed: Tensor
) -> Tensor:
    """Each flow cell's sums (xx, xy, yy, xr, yr), linearised about the flow so far."""
    guess = resize(flow, frames.shape[-2:]) / scale
    earlier = torch.stack([frames[:, :-1], trusted[:, :-1]], 2)
    moved = [warp(earlier[:, i], guess * steps) for i, steps in enumerate(elapsed)]
    before, trusted_before = torch.stack(moved, 1).unbind(2)
    after = frames[:, 1:]
    dy, dx = torch.gradient((before + after) / 2, dim=(-2, -1))
    change = after - before
    weight = (trusted_before * trusted[:, 1:]).square().square()
    weight /= 1 + (dx * dx + dy * dy + change * change) / _ROBUST_CONTRAST**2
    target = scale * (dx * guess[:, :1] + dy * guess[:, 1:] - change / elapsed.view(-1, 1, 1))
    wx, wy = weight * dx, weight * dy
    factors = (wx, dx), (wx, dy), (wy, dy), (wx, target), (wy, target)
    terms = ((first * second).mean(1, keepdim=True) for first, second in factors)
    if scale > FLOW_CELL_PX:
        return resize(torch.cat([*terms], 1), flow.shape[-2:])
    return torch.cat([F.avg_pool2d(term, FLOW_CELL_PX // scale) for term in terms], 1)


def _solve(terms: Tensor, flow: Tensor, scale: int) -> Tensor:
    # A near, a wide and a whole-domain window: clear air takes the motion of the echo around it.
    near, wide = gaussian_blur(terms, 1 + scale / 4), gaussian_blur(terms, 6)
    xx, xy, yy, xr, yr = (near + 0.15 * wide + 0.02 * terms.mean((-2, -1), keepdim=True)).unbind(1)
    damping = 0.01 * (xx + yy) + 1e-9
    xx, yy = xx + damping, yy + damping
    xr, yr = xr + damping * flow[:, 0], yr + damping * flow[:, 1]
    return solve_flow(xx, xy, yy, xr, yr)


def solve_flow(xx: Tensor, xy: Tensor, yy: Tensor, xr: Tensor, yr: Tensor) -> Tensor:
    """The flow that satisfies each cell's two normal equations."""
    return torch.stack([yy * xr - xy * yr, xx * yr - xy * xr], 1) / (xx * yy - xy * xy)[:, None]


def gaussian_blur(field: Tensor, sigma: float) -> Tensor:
    """For small grids: one matrix product an axis, with zeros beyond the edge."""

    def matrix(size: int) -> Tensor:
        index = torch.arange(size, device=field.device)
        distance = (index[:, None] - index).abs() / sigma
        # The far tail would be denormal numbers, which are slow.
        return torch.exp(-0.5 * distance**2) * (distance < 6) / (math.sqrt(2 * math.pi) * sigma)

    return matrix(field.shape[-2]) @ field @ matrix(field.shape[-1])
