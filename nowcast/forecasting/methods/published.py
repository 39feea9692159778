"""The published networks: frames in, frames out, and fed their own frames to go further."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from nowcast.forecasting.device import fast_precision
from nowcast.forecasting.methods.loading import trained_network
from nowcast.forecasting.outlook import Outlook
from nowcast.forecasting.registry import Model
from nowcast.forecasting.scene import Scene
from nowcast.motion.advection import warp
from nowcast.networks.tiling import Tiling

_TILING = Tiling(768, halo_px=128)


def published(scene: Scene, model: Model, leads: Sequence[float]) -> Outlook:
    field = scaled_forecast(scene, model, leads)
    return Outlook(scene.history.scaling.from_network(field.numpy()))


def scaled_forecast(scene: Scene, model: Model, leads: Sequence[float]) -> Tensor:
    """(lead, y, x), on the CPU."""
    network = trained_network(model)
    recent = scene.without_holes(*scene.sequence())
    frames = [recent[:, -1:].clone()]
    while len(frames) <= math.ceil(max(leads)):
        ahead = _run(network, recent)
        frames += ahead.split(1, 1)
        recent = ahead
    return torch.cat([scene.crop(_at(frames, lead, scene))[0] for lead in leads]).cpu()


def _run(network: nn.Module, frames: Tensor) -> Tensor:
    with fast_precision(frames.device):
        (ahead,) = _TILING.run(lambda window: [network(window.cut(frames))], frames.shape[-2:])
    return ahead.clamp_(0, 1.1)


def _at(frames: Sequence[Tensor], lead: float, scene: Scene) -> Tensor:
    """Between two of the network's frames, both are moved to the time wanted and then mixed."""
    before, share = frames[math.floor(lead)], lead % 1
    if not share:
        return before
    after = warp(frames[math.ceil(lead)], scene.flow * (share - 1), "border")
    return warp(before, scene.flow * share, "border").lerp(after, share)
