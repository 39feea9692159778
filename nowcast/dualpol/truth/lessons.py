"""What the rain networks learn from: samples, the patches drawn from them, and the loss."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from scipy import ndimage
from torch import Tensor, nn

from nowcast.dualpol.causal.discovery import find_parents, in_tile_order
from nowcast.dualpol.estimators.inputs import RainInputs
from nowcast.dualpol.estimators.learned import features_of, rain_from
from nowcast.dualpol.estimators.relations import PUBLISHED
from nowcast.dualpol.moments import Moments
from nowcast.dualpol.truth.overlay import CORRELATION_KM, Conditions, Sample
from nowcast.networks.rain_dsarf import DSARF
from nowcast.networks.rain_graph import NODES, REACH_KM, Echo

_PATCH, _PATCHES = 24, 16
_HEAVY_MM_H = 10
_EVIDENCE_WEIGHT = 0.05


def varied_conditions(rng: np.random.Generator) -> Conditions:
    return Conditions(
        band="C" if rng.random() < 0.65 else "S",
        correlation_km=CORRELATION_KM * 2 ** rng.uniform(-1, 1),
        size_shift=rng.normal(0, 0.6),
        noise_km=rng.uniform(0.5, 1.2) if rng.random() < 0.3 else 0,
        hail_db=rng.uniform(3, 14) if rng.random() < 0.1 else 0,
        most_left_over=1.0 if rng.random() < 0.1 else Conditions.most_left_over,
    )


def draw_batch(samples: Sequence[Sample], zh_alone: bool, rng: np.random.Generator) -> list[Tensor]:
    """Features, echo, R(Z) and truth of patches, most of them around heavy rain."""
    parts = []
    for index in rng.integers(len(samples), size=_PATCHES):
        sample = samples[index]
        wanted = sample.rain >= min(
            _HEAVY_MM_H * (rng.random() < 0.85) + 0.1, np.nanmax(sample.rain)
        )
        centre = np.unravel_index(rng.choice(np.flatnonzero(wanted)), wanted.shape)
        corner = np.clip(np.subtract(centre, _PATCH // 2), 0, np.subtract(wanted.shape, _PATCH))
        rows, columns = (slice(start, start + _PATCH) for start in corner)
        patch = replace(sample.inputs, moments=sample.inputs.moments[:, rows, columns])
        patch = patch.zh_alone() if zh_alone else patch
        echo = patch.now.zh > 0
        seen, ages = _with_losses(patch, echo, rng)
        from_z = PUBLISHED[patch.band].from_z(seen[-1])
        truth = sample.rain[rows, columns][echo]
        parts.append((features_of(seen, ages, patch.band), echo[None], from_z, truth))
    return [torch.from_numpy(np.concatenate(part)) for part in zip(*parts, strict=True)]


def _with_losses(
    patch: RainInputs, echo: np.ndarray, rng: np.random.Generator
) -> tuple[Moments, np.ndarray]:
    """Cases lack earlier scans, ZDR or KDP, in whole or in part, so training does too."""
    seen, ages = patch.moments[:, echo], patch.age_minutes.copy()
    absent = rng.choice(3, p=[0.75, 0.05, 0.2])
    ages[:absent] = 0
    for field, chance in zip(seen.fields, (0, 0.06, 0.12), strict=True):
        field[:absent] = np.nan
        if rng.random() < chance:
            field[:, rng.random(field.shape[1]) < rng.uniform(0, 3)] = np.nan
    return seen, ages


def rain_loss(
    network: nn.Module, features: Tensor, echo: Tensor, from_z: Tensor, truth: Tensor
) -> Tensor:
    """Absolute error, relative in drizzle and ever less so as the rain gets heavier."""
    if isinstance(network, DSARF):
        log_factor, evidence = network.infer(features, Echo(echo))
    else:
        log_factor, evidence = network(features, Echo(echo)), features.new_zeros(())
    error = (rain_from(log_factor.float(), from_z) - truth).abs() / (0.3 + from_z) ** 0.4
    return error.mean() + _EVIDENCE_WEIGHT * evidence


def discover_links(samples: Sequence[Sample]) -> np.ndarray:
    """The causal graph of the samples, as links[target, reach, source] at either lag."""
    targets, candidates = [], []
    for sample in samples:
        inputs = sample.inputs
        values = features_of(
            Moments(*(field.reshape(3, -1) for field in inputs.moments.fields)),
            inputs.age_minutes,
            inputs.band,
        )[..., 0].reshape(*sample.rain.shape, 3, NODES)
        sides = [2 * reach + 1 for reach in (0, *REACH_KM)]
        scopes = [ndimage.uniform_filter(values[:, :, :2], side, axes=(0, 1)) for side in sides]
        row, column = in_tile_order(inputs.moments.zh.min(axis=0) > 20, most=600)
        targets.append(values[row, column, -1])
        candidates.append(np.stack([scope[row, column] for scope in scopes], axis=1))
    target, past = np.concatenate(targets), np.concatenate(candidates)
    links = np.zeros((NODES, 1 + len(REACH_KM), NODES), np.float32)
    for node in range(NODES):
        for parent in find_parents(target[:, node], past.reshape(len(past), -1)):
            reach, _, source = np.unravel_index(parent.candidate, past.shape[1:])
            links[node, reach, source] = 1
    return links
