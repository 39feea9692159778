"""Running a convolutional function over a grid too large for one pass."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise, product

import torch
from torch import Tensor


def tiled(
    function: Callable[[Tensor], Sequence[Tensor]],
    image: Tensor,
    *,
    tile: int,
    halo: int,
    multiple: int,
) -> Sequence[Tensor]:
    """`function(image)`, from overlapping tiles whose results fade into each other.

    Tiles span about `tile` pixels plus `halo` on each inner side, and start on multiples of
    `multiple`. Results may be coarser than the image. If the device runs out of memory, the tiles
    are halved.
    """
    while True:
        try:
            return _blend(function, image, tile, halo, multiple)
        except torch.OutOfMemoryError:
            if tile // 2 < 2 * halo:
                raise
            tile //= 2


def _blend(
    function: Callable[[Tensor], Sequence[Tensor]],
    image: Tensor,
    tile: int,
    halo: int,
    multiple: int,
) -> Sequence[Tensor]:
    height, width = image.shape[-2:]
    spans = [_spans(side, tile, halo, multiple) for side in (height, width)]
    if len(spans[0]) == len(spans[1]) == 1:
        return function(image)
    totals: list[Tensor] = []
    for (top, bottom), (left, right) in product(*spans):
        for index, part in enumerate(function(image[..., top:bottom, left:right])):
            shrink = (bottom - top) // part.shape[-2]
            if index == len(totals):
                shape = (*part.shape[:-2], height // shrink, width // shrink)
                totals.append(part.new_zeros(shape, dtype=torch.float32))
            rows, columns = (
                slice(a // shrink, b // shrink) for a, b in ((top, bottom), (left, right))
            )
            down = _fade(rows, height // shrink, halo / shrink, part.device)
            across = _fade(columns, width // shrink, halo / shrink, part.device)
            totals[index][..., rows, columns] += part * (down[:, None] * across)
    return totals


def _spans(side: int, tile: int, halo: int, multiple: int) -> list[tuple[int, int]]:
    count = max(1, math.ceil((side - 2 * halo) / tile))
    edges = [round(side * i / count / multiple) * multiple for i in range(count)] + [side]
    return [(max(start - halo, 0), min(stop + halo, side)) for start, stop in pairwise(edges)]


def _fade(span: slice, side: int, halo: float, device: torch.device) -> Tensor:
    """Weights that sum to 1 across neighbours, and are 0 over the outer half of the halo."""
    centres = torch.arange(span.start, span.stop, device=device) + 0.5
    weight = torch.ones_like(centres)
    if span.start > 0:
        weight *= ((centres - span.start) / halo - 0.5).clamp(0, 1)
    if span.stop < side:
        weight *= ((span.stop - centres) / halo - 0.5).clamp(0, 1)
    return weight
