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

    def cut(self, image: Tensor) -> Tensor:
        """The same part of an image of the same domain, which may be coarser."""
        cell = self.shape[0] // image.shape[-2]
        rows, columns = (slice(s.start // cell, s.stop // cell) for s in (self.rows, self.columns))
        return image[..., rows, columns]


def warp(
    image: Tensor, shift: Tensor, outside: str = "zeros", window: Window | None = None
) -> Tensor:
    """image(p - shift), bilinear, with `shift` in the image's own pixels on any grid.

    `outside` is what flows in: "zeros", or "border" for the nearest edge value. With `window` only
    that part of the result is made, though from the whole image.
    """
    rows, columns = image.shape[-2:]
    x = (2 * torch.arange(columns, device=image.device) + 1) / columns - 1
    y = (2 * torch.arange(rows, device=image.device) + 1) / rows - 1
    places = torch.meshgrid(x, y, indexing="xy")
    if window:
        shift, places = window.cut(shift), tuple(map(window.cut, places))
    to_unit = shift.new_tensor([-2 / columns, -2 / rows], dtype=torch.float32).view(1, 2, 1, 1)
    source = shift.float() * to_unit
    if source.shape[-2:] != places[0].shape:
        source = resize(source.contiguous(), places[0].shape)
    for axis, place in enumerate(places):
        source[:, axis] += place
    return _sample(image.float(), source.permute(0, 2, 3, 1), outside)


def _sample(image: Tensor, points: Tensor, outside: str) -> Tensor:
    # The CPU shares out a batch among its threads, so a lone image is sampled as bands of rows.
    lone = len(image) == 1 and image.is_cpu
    bands = math.gcd(image.shape[-2], torch.get_num_threads()) if lone else 1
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
