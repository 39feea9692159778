"""Persistence, and the last scan carried along a flow."""

from collections.abc import Sequence

import numpy as np
from torch import Tensor

from nowcast.forecasting.outlook import Outlook
from nowcast.forecasting.registry import Model
from nowcast.forecasting.scene import Scene
from nowcast.motion.advection import displacements, warp
from nowcast.motion.trec import trec_flow


def persistence(scene: Scene, model: Model, leads: Sequence[float]) -> Outlook:
    return Outlook(np.repeat(scene.crop(scene.newest())[0].cpu().numpy(), len(leads), 0))


def extrapolation(scene: Scene, model: Model, leads: Sequence[float]) -> Outlook:
    return _carried(scene, scene.flow, leads)


def trec(scene: Scene, model: Model, leads: Sequence[float]) -> Outlook:
    earlier, later = scene.without_holes(*scene.scaled([-2, -1]))[0]
    interval = float(scene.history.ages[-2] - scene.history.ages[-1])
    return _carried(scene, trec_flow(earlier, later, scene.reach_px * interval) / interval, leads)


def _carried(scene: Scene, flow: Tensor, leads: Sequence[float]) -> Outlook:
    """What flows in is clear air for radar, and for satellite the cloud at the edge."""
    outside = "zeros" if scene.history.kind == "radar" else "border"
    newest, age = scene.newest(), float(scene.history.ages[-1])
    field = np.empty((len(leads), *scene.shape), np.float32)
    for frame, shift in zip(field, displacements(flow, [x + age for x in leads]), strict=True):
        frame[:] = scene.crop(warp(newest, shift, outside))[0, 0].cpu().numpy()
    return Outlook(field)
