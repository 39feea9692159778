"""`steered`: distributions, and from them one field, probabilities and members."""

import math
from collections.abc import Iterator, Sequence
from itertools import product
from typing import cast

import numpy as np
import torch
from torch import Tensor

from nowcast.forecasting.area_matching import area_matched
from nowcast.forecasting.cloud_field import cloud_field, drawn_toward
from nowcast.forecasting.device import fast_precision
from nowcast.forecasting.members import draw_members
from nowcast.forecasting.methods.loading import trained_network
from nowcast.forecasting.methods.published import scaled_forecast
from nowcast.forecasting.outlook import Outlook, Uncertainty
from nowcast.forecasting.registry import Model
from nowcast.forecasting.scene import Scene
from nowcast.forecasting.tasks import TASKS
from nowcast.motion.advection import displacements
from nowcast.networks.distribution import Distribution
from nowcast.networks.steered import Past, Steered
from nowcast.networks.tiling import large_zeros

View = tuple[bool, bool, bool]  # mirrored left to right, mirrored top to bottom, transposed
# The weather doesn't mind which way is north, so every view gives a forecast of its own.
_ALL_VIEWS: list[View] = list(product((False, True), (False, True), (False, True)))
# Two views have 0.3 % more error on cloud than four, and one 1 to 2 %: not worth a long wait.
_CLOUD_VIEWS = [_ALL_VIEWS[index] for index in (0, 6, 3, 5)]
_FOUR_VIEWS_PIXELS, _TWO_VIEWS_PIXELS = 400**2, 800**2


def steered(scene: Scene, model: Model, leads: Sequence[float]) -> Outlook:
    pixels = math.prod(scene.shape)
    if scene.history.kind == "radar" or pixels > _TWO_VIEWS_PIXELS:
        return _outlook(scene, model, leads, _ALL_VIEWS[:1])
    return _outlook(scene, model, leads, _CLOUD_VIEWS[: 2 if pixels > _FOUR_VIEWS_PIXELS else 4])


def blended(scene: Scene, model: Model, leads: Sequence[float]) -> Outlook:
    return _outlook(scene, model, leads, _ALL_VIEWS)


def _outlook(scene: Scene, model: Model, leads: Sequence[float], views: Sequence[View]) -> Outlook:
    is_radar, scaling = scene.history.kind == "radar", scene.history.scaling
    step_minutes = scene.history.step_minutes
    covered = torch.from_numpy(scene.covered)
    field = large_zeros((len(leads), *scene.shape))
    # Half precision keeps a continent's distributions in memory.
    kept = torch.empty(3, 0 if scene.field_only else len(leads), *scene.shape, dtype=torch.float16)
    by_lead = _distributions(scene, model, leads, views)
    if partner := model.partner:
        by_lead = map(drawn_toward, by_lead, scaled_forecast(scene, partner, leads))
    for index, here in enumerate(by_lead):
        field[index] = area_matched(here, covered) if is_radar else cloud_field(here, step_minutes)
        for store, parameter in zip(kept, here, strict=True):
            store[index : index + 1] = parameter
    to_values = scaling.from_network
    if scene.field_only:
        return Outlook(to_values(field.numpy()))
    shifts = displacements(scene.flow.cpu(), leads)

    def probability(threshold: float) -> np.ndarray:
        unit = float(scaling.to_unit(threshold))
        chances = torch.ones(kept.shape[1:])
        for index in range(len(leads) if unit > 0 else 0):
            chances[index] = Distribution(*kept[:, index].float()).exceedance(unit)
        return chances.numpy()

    def members(count: int) -> np.ndarray:
        return to_values(draw_members(Distribution(*kept.float()), shifts, leads, count).numpy())

    return Outlook(to_values(field.numpy()), Uncertainty(probability, members, kept.nbytes))


def _distributions(
    scene: Scene, model: Model, leads: Sequence[float], views: Sequence[View]
) -> Iterator[Distribution]:
    """Each lead's parameters, (y, x) on the CPU, averaged over the views."""
    network = cast(Steered, trained_network(model))
    spacing = TASKS[scene.history.kind].spacing(scene.history.step_minutes, scene.pixel_km)
    flow = scene.flow  # first, so that its working memory is free again for the frames
    past = Past(*scene.sequence(), flow, flow.new_tensor([spacing]))
    with fast_precision(flow.device):
        decoders = [network.decode(network.encode(_seen_from(past, v)), leads) for v in views]
        del past
        for by_view in zip(*decoders, strict=True):
            parameters = []
            for versions in zip(*by_view, strict=True):
                upright = list(map(_turned_back, versions, views))
                mean = torch.stack(upright).mean(0) if len(views) > 1 else upright[0]
                parameters.append(scene.crop(mean)[0, 0].cpu())
            yield Distribution(*parameters)


def _mirrored(image: Tensor, view: View) -> Tensor:
    axes = [axis for axis, mirror in zip((-1, -2), view, strict=False) if mirror]
    return image.flip(axes) if axes else image


def _turned(image: Tensor, view: View) -> Tensor:
    return _mirrored(image, view).mT.contiguous() if view[2] else _mirrored(image, view)


def _turned_back(image: Tensor, view: View) -> Tensor:
    return _mirrored(image.mT if view[2] else image, view)


def _seen_from(past: Past, view: View) -> Past:
    signs = past.flow.new_tensor([-1 if mirror else 1 for mirror in view[:2]]).view(1, 2, 1, 1)
    flow = _turned(past.flow * signs, view)
    frames, valid = _turned(past.frames, view), _turned(past.valid, view)
    return Past(frames, valid, flow.flip(1) if view[2] else flow, past.spacing)
