"""`steered` for cloud, which also moves and grows on scales far under the flow's cells.

It is shown local flows, their divergence and each pixel's recent cooling. At each lead it says how
far to trust each of them, and a small network at half resolution finishes the edges.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from nowcast.motion.advection import resize, warp
from nowcast.motion.flow import box_mean
from nowcast.motion.local import WINDOWS, local_flows
from nowcast.networks.distribution import Distribution
from nowcast.networks.layers import PATCH, channels_last, conv, zeroed
from nowcast.networks.steered import Encoded, Past, Steered

_FLOWS, _TRENDS = len(WINDOWS), 2
_SIGNS, _BANDS = 2 * _FLOWS, 2 * (1 + _TRENDS)
_DIVERGENCE_GAINS = (2.0, 4.0, 8.0, 16.0, 16.0)  # wider windows diverge less


class SteeredCloud(Steered):
    """Its additions start at nothing, so it can go on from the weights of a plain `Steered`."""

    def __init__(self, history: int, steps: int, reach: int) -> None:
        super().__init__(history, steps, reach)
        width = self.decoder.stem.out_channels
        self.encoder_hint = zeroed(conv(_SIGNS, self.encoder.stem.out_channels))
        self.decoder_hint = zeroed(conv(_SIGNS + 2 * _TRENDS, width))
        self.to_trust = zeroed(conv(width, _FLOWS + _BANDS, 1))
        self.to_finish = conv(width, 64, 1)
        self.finish = nn.Sequential(
            conv(32, 24), nn.SiLU(), conv(24, 24), nn.SiLU(), zeroed(conv(24, 4))
        )

    def _encode(
        self, past: Past, echo: Tensor, known: Tensor, hint: Tensor | None = None
    ) -> list[Tensor]:
        both_known = known[:, :-1] * known[:, 1:] > 0.99
        flows = local_flows(echo, both_known)
        signs = _signs_of(flows)
        trends = (echo[:, :-1] - echo[:, 1:])[:, :_TRENDS] * both_known[:, :_TRENDS]
        last, moving, *rest = super()._encode(past, echo, known, self.encoder_hint(signs))
        moving = torch.cat([moving, signs, flows.flatten(1, 2)], 1)
        return [torch.cat([last, trends], 1), moving, *rest]

    def _decode(
        self, carried: Encoded, lead: float, hint: Tensor | None = None
    ) -> tuple[Distribution, Tensor]:
        last, trends = carried.last.tensor_split([1], 1)
        moving, signs, flows = carried.moving.tensor_split([-_SIGNS - 2 * _FLOWS, -2 * _FLOWS], 1)
        cooling = 10 * F.avg_pool2d(torch.cat([trends, trends.abs()], 1), PATCH)
        hint = self.decoder_hint(torch.cat([signs, cooling], 1))
        rough, features = super()._decode(carried._replace(last=last, moving=moving), lead, hint)
        of_flows, of_bands = self.to_trust(features).float().contiguous().tensor_split([_FLOWS], 1)
        smooth = box_mean(carried.last)
        bands = torch.cat([carried.last - smooth, smooth - _coarse(carried.last)], 1)
        grown = rough.location + (resize(of_bands, last.shape[-2:]) * bands).sum(1, keepdim=True)
        shift = 3 * (of_flows[:, :, None] * flows.unflatten(1, (_FLOWS, 2))).sum(1)
        location = warp(grown, shift, "border")
        edges = 15 * torch.cat([location - _coarse(location), last - location, trends], 1)
        return rough._replace(location=location + self._finish(edges, features)), features

    def _finish(self, edges: Tensor, features: Tensor) -> Tensor:
        context = F.pixel_shuffle(self.to_finish(features), 2)
        image = torch.cat([F.pixel_unshuffle(edges, 2).to(context.dtype), context], 1)
        return 0.03 * F.pixel_shuffle(self.finish(channels_last(image)).float().contiguous(), 2)


def _signs_of(flows: Tensor) -> Tensor:
    """Each flow's divergence, as of a spreading anvil, and its speed: neither minds the view."""
    across, down = flows.unbind(2)
    divergence = torch.gradient(across, dim=-1)[0] + torch.gradient(down, dim=-2)[0]
    gains = flows.new_tensor(_DIVERGENCE_GAINS).view(-1, 1, 1)
    return torch.cat([gains * divergence, 2 * torch.hypot(across, down)], 1)


def _coarse(images: Tensor) -> Tensor:
    return resize(F.avg_pool2d(images, PATCH), images.shape[-2:])
