"""Moving fields along a flow.

Tensors are (batch, channel, y, x). A flow or a shift has two channels, columns then rows,
in pixels of the full grid; it is kept on a grid `FLOW_CELL_PX` times coarser.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

FLOW_CELL_PX = 16


def resize(field: Tensor, shape: Sequence[int]) -> Tensor:
    return F.interpolate(field, size=tuple(shape), mode="bilinear")


class Window(NamedTuple):
    """Some rows and columns of a grid of this shape."""

    rows: slice
    columns: slice
    shape: tuple[int, int]

    def within(self, image: Tensor) -> tuple[slice, slice]:
        """Its rows and columns in an image of the same domain, which may be coarser."""
        cell = self.shape[0] // image.shape[-2]
        rows, columns = (slice(s.start // cell, s.stop // cell) for s in (self.rows, self.columns))
        return rows, columns

    def cut(self, image: Tensor) -> Tensor:
        return image[..., *self.within(image)]


def warp(
    image: Tensor, shift: Tensor, outside: str = "zeros", window: Window | None = None
) -> Tensor:
    """image(p - shift), bilinear, with `shift` in the image's own pixels on any grid.

    `outside` is what flows in: "zeros", or "border" for the nearest edge value. With `window` only
    that part of the result is made, though from the whole image.
    """
    spans = [slice(0, side) for side in image.shape[-2:]]
    if window and list(window.within(image)) != spans:
        shift = window.cut(shift)
        image, spans = _surroundings(image, window, math.ceil(shift.abs().max()) + 1)
    rows, columns = image.shape[-2:]
    y, x = (
        (2 * torch.arange(span.start, span.stop, device=image.device) + 1) / side - 1
        for span, side in zip(spans, (rows, columns), strict=True)
    )
    to_unit = shift.new_tensor([-2 / columns, -2 / rows], dtype=torch.float32).view(1, 2, 1, 1)
    source = shift.float() * to_unit
    if source.shape[-2:] != (len(y), len(x)):
        source = resize(source.contiguous(), (len(y), len(x)))
    source[:, 0] += x
    source[:, 1] += y[:, None]
    return _sample(image.float(), source.permute(0, 2, 3, 1), outside)


def _surroundings(image: Tensor, window: Window, reach: int) -> tuple[Tensor, list[slice]]:
    """The image within `reach` pixels of the window, and where the window lies in that."""
    inner = window.within(image)
    outer = [slice(max(span.start - reach, 0), span.stop + reach) for span in inner]
    spans = [slice(a.start - b.start, a.stop - b.start) for a, b in zip(inner, outer, strict=True)]
    return image[..., outer[0], outer[1]], spans


def _sample(image: Tensor, points: Tensor, outside: str) -> Tensor:
    # The CPU shares out a batch among its threads, so a lone image is sampled as bands of rows.
    lone = len(image) == 1 and image.is_cpu
    bands = math.gcd(points.shape[1], torch.get_num_threads()) if lone else 1
    if bands > 1:
        image, points = image.expand(bands, -1, -1, -1), points[0].unflatten(0, (bands, -1))
    sampled = F.grid_sample(image, points, padding_mode=outside, align_corners=False)
    return sampled.transpose(0, 1).flatten(1, 2)[None] if bands > 1 else sampled


def displacements(flow: Tensor, leads: Sequence[float]) -> list[Tensor]:
    """How far the air now at each point has come after each lead, in steps, whole or not.

    The trajectory is followed upstream a step at a time, so the image is sampled only once.
    """
    whole = [torch.zeros_like(flow), flow]
    while len(whole) <= math.ceil(max(leads)):
        whole.append(whole[-1] + warp(flow, whole[-1] / FLOW_CELL_PX, "border"))
    return [whole[math.floor(lead)].lerp(whole[math.ceil(lead)], lead % 1) for lead in leads]
