"""`steered`: a U-Net that works in the frame of the moving echo and forecasts distributions.

The past frames are carried to the issue time along the flow, so the encoder sees growth and decay
and not motion. It corrects the flow; its features and the last frame then ride that flow to each
lead, where a decoder says how the echo will have changed.
"""

import math
from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nowcast.motion.advection import Window, displacements, resize, warp
from nowcast.networks.distribution import Distribution
from nowcast.networks.layers import GAIN, PATCH, PATCH_CHANNELS, conv, zeroed
from nowcast.networks.tiling import Tiling
from nowcast.networks.unet import UNet

_ENCODER_WIDTHS, _DECODER_WIDTHS = (64, 96, 128, 160), (48, 64, 64)
_MOVING, _FIXED = 32, 8
_ENCODING, _DECODING = Tiling(1024, halo_px=64), Tiling(1152, halo_px=64)


class Past(NamedTuple):
    frames: Tensor  # (batch, time, y, x), 0..1, 0 where there is no data
    valid: Tensor  # the same shape, true or 1 where there is data
    flow: Tensor  # (batch, 2, y / 16, x / 16), pixels a step
    spacing: Tensor  # (batch, 2): logarithms of the step and pixel size over the task's usual ones


class Encoded(NamedTuple):
    last: Tensor
    moving: Tensor
    fixed: Tensor
    flow: Tensor
    spacing: Tensor


class Steered(nn.Module):
    """Leads are in steps and need not be whole. `reach` is the furthest that training covers."""

    def __init__(self, history: int, steps: int, reach: int) -> None:
        super().__init__()
        self.history, self.steps, self.reach = history, steps, reach
        self.encoder = UNet((PATCH_CHANNELS + 2) * history + 2, _ENCODER_WIDTHS, 2, dropout=0.1)
        self.to_moving = conv(_ENCODER_WIDTHS[0], _MOVING, 1)
        self.to_fixed = conv(_ENCODER_WIDTHS[0], _FIXED, 1)
        self.to_flow = zeroed(conv(_ENCODER_WIDTHS[2], 2))
        self.decoder = UNet(_MOVING + 1 + _FIXED + PATCH_CHANNELS + 2, _DECODER_WIDTHS, 2)
        self.to_parameters = zeroed(conv(_DECODER_WIDTHS[0], 4, 1))
        self.to_detail = zeroed(conv(_DECODER_WIDTHS[0], PATCH_CHANNELS, 1))

    def forward(self, past: Past, leads: Sequence[float]) -> Distribution:
        """Parameters shaped (batch, lead, y, x)."""
        by_lead = self.decode(self.encode(past), leads)
        return Distribution(*(torch.cat(parts, 1) for parts in zip(*by_lead, strict=True)))

    def encode(self, past: Past) -> Encoded:
        shifts = displacements(past.flow, range(1, self.history))

        def tile(window: Window) -> Sequence[Tensor]:
            def aligned(sequence: Tensor) -> Tensor:
                newest, *earlier = sequence.split(1, 1)[: -self.history - 1 : -1]
                moved = map(partial(warp, window=window), earlier, shifts)
                return torch.cat([window.cut(newest), *moved], 1)

            frames, valid, flow = map(window.cut, past[:3])
            here = Past(frames, valid, flow, past.spacing)
            return self._encode(here, aligned(past.frames), aligned(past.valid))

        *features, correction = _ENCODING.run(tile, past.frames.shape[-2:])
        last, moving, fixed = (part.contiguous() for part in features)
        return Encoded(last, moving, fixed, past.flow + correction, past.spacing)

    def decode(self, encoded: Encoded, leads: Sequence[float]) -> Iterator[Distribution]:
        """One lead and one tile at a time, which keeps a large grid's memory small."""
        for lead, shift in zip(leads, displacements(encoded.flow, leads), strict=True):
            tile = partial(self._carry, encoded, shift, min(lead, self.reach) / self.steps)
            yield Distribution(*_DECODING.run(tile, encoded.last.shape[-2:]))

    def _encode(
        self, past: Past, echo: Tensor, known: Tensor, hint: Tensor | None = None
    ) -> list[Tensor]:
        """What rides the flow, finely and coarsely; what stays; and the flow's correction.

        `echo` and `known` are the past carried to the issue time, newest first.
        """
        growth = 2 * (echo[:, :-1] - echo[:, 1:])
        unmoved = F.avg_pool2d(past.frames[:, -self.history :], PATCH)
        flow, covered = resize(past.flow, unmoved.shape[-2:]), F.avg_pool2d(known, PATCH)
        parts = [
            F.pixel_unshuffle(torch.cat([echo[:, :1], growth], 1), PATCH),
            covered / GAIN,
            unmoved,
            flow.square().sum(1, keepdim=True).sqrt() / 12,
            F.avg_pool2d(past.frames.amin(1, keepdim=True), PATCH),  # clutter and anchored rain
        ]
        levels = self.encoder(torch.cat(parts, 1).mul_(GAIN), past.spacing, hint)
        moving = torch.cat([self.to_moving(levels[0]).float(), covered[:, :1]], 1)
        return [echo[:, :1], moving, self.to_fixed(levels[0]), self.to_flow(levels[2])]

    def _carry(self, encoded: Encoded, shift: Tensor, lead: float, window: Window) -> Distribution:
        carried = encoded._replace(
            last=warp(encoded.last, shift, window=window),
            moving=warp(encoded.moving, shift / PATCH, window=window),
            fixed=window.cut(encoded.fixed),
        )
        return self._decode(carried, lead)[0]

    def _decode(
        self, carried: Encoded, lead: float, hint: Tensor | None = None
    ) -> tuple[Distribution, Tensor]:
        """The forecast from what has been carried to its lead, and the decoder's features."""
        patches = F.pixel_unshuffle(carried.last, PATCH)
        when = patches.new_tensor([2 * lead, math.log(lead)]).view(1, 2, 1, 1)
        when = when.expand(len(patches), 2, *patches.shape[-2:])
        parts = carried.moving, carried.fixed, GAIN * patches, when
        # In the convolutions' own precision, which halves what there is to rearrange.
        image = torch.cat([part.to(carried.fixed.dtype) for part in parts], 1)
        features = self.decoder(image, carried.spacing, hint)[0]
        coarse = [self.to_parameters(features).float().contiguous(), patches.mean(1, keepdim=True)]
        full = resize(torch.cat(coarse, 1), carried.last.shape[-2:])
        presence, level, spread, sharpness, smooth = full.split(1, 1)
        detail = F.pixel_shuffle(self.to_detail(features).float().contiguous(), PATCH)
        location = smooth.lerp(carried.last, sharpness.sigmoid()).add(level, alpha=0.2)
        scale = 0.004 + 0.08 * F.softplus(spread)
        return Distribution(presence + 3, location.add(detail, alpha=0.03), scale), features
