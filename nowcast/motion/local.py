"""What the steady flow misses: the motion of single clouds, and of layers over each other."""

import torch
from torch import Tensor
from torch.nn import functional as F

from nowcast.motion.advection import resize
from nowcast.motion.flow import box_mean, gaussian_blur, solve_flow

CELL_PX = 4
# Each estimate's window: its radius in cells, and how many of the newest pairs of frames it reads.
WINDOWS = ((0.4, 1), (0.7, 2), (1.2, 4), (3.0, 1), (3.0, 4))
_ROBUST_CONTRAST, _FASTEST_PX = 0.02, 3


@torch.no_grad()
def local_flows(aligned: Tensor, both_known: Tensor) -> Tensor:
    """One Lucas-Kanade step for each of `WINDOWS`: (batch, window, 2, y / 4, x / 4), pixels a step.

    `aligned` are frames carried to the issue time, newest first; `both_known` is for their pairs.
    """
    # Without its large scales, the ground's daily warming doesn't pass for motion.
    texture = aligned - resize(box_mean(F.avg_pool2d(aligned, CELL_PX)), aligned.shape[-2:])
    dy, dx = torch.gradient((texture[:, :-1] + texture[:, 1:]) / 2, dim=(-2, -1))
    fall = texture[:, 1:] - texture[:, :-1]
    weight = both_known / (1 + (dx * dx + dy * dy + fall * fall) / _ROBUST_CONTRAST**2)
    factors = (dx, dx), (dx, dy), (dy, dy), (dx, fall), (dy, fall)
    terms = torch.stack([F.avg_pool2d(weight * a * b, CELL_PX) for a, b in factors], 2)
    flows = []
    for radius, pairs in WINDOWS:
        with torch.autocast(terms.device.type, enabled=False):
            xx, xy, yy, xr, yr = gaussian_blur(terms[:, :pairs].sum(1), radius).unbind(1)
        damping = 0.1 * (xx + yy) + 1e-6
        flows.append(solve_flow(xx + damping, xy, yy + damping, xr, yr))
    return torch.stack(flows, 1).clamp(-_FASTEST_PX, _FASTEST_PX)
