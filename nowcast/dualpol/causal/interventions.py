"""Extremes as interventions on the causal model, whose effect a Kalman filter follows.

A fitted model pulls every core back to the mean. Where ZH is extreme, an outside effect e is
taken to act on it: ZH = model + e + noise, with e(t) = phi e(t - 1) + w.
"""

from dataclasses import dataclass

import numpy as np

from nowcast.dualpol.causal.dynamics import filled, with_neighbours
from nowcast.dualpol.causal.history import LAGS, STEPS
from nowcast.dualpol.causal.model import CausalModel
from nowcast.dualpol.causal.peaks import Extremes

EXTREME_DBZ = 35.0
MEMORY_MINUTES = 90.0
EFFECT_SHARE = 0.3  # of the variance of what the model fails to explain in extremes


@dataclass(frozen=True)
class Intervention:
    effect_db: np.ndarray  # (level, y, x) at the issue time
    persistence: float  # a step
    ceiling_dbz: float

    def push(self, lead: int, zh: np.ndarray) -> np.ndarray:
        pushed = zh + self.effect_db * self.persistence ** (lead + 1)
        return np.minimum(pushed, np.maximum(zh, self.ceiling_dbz))


def follow_effect(
    surprises: np.ndarray, persistence: float, effect_share: float = EFFECT_SHARE
) -> np.ndarray:
    """The Kalman estimate of the effect after surprises (step, ...); NaN is no observation.

    Variances are in units of the surprises' own, which cancels from the gain.
    """
    effect = np.zeros_like(surprises[0])
    variance = np.full_like(effect, effect_share)
    for surprise in surprises:
        effect *= persistence
        variance = persistence**2 * variance + (1 - persistence**2) * effect_share
        gain = np.isfinite(surprise) * variance / (variance + 1 - effect_share)
        effect += gain * np.nan_to_num(surprise - effect)
        variance *= 1 - gain
    return effect


def intervention_of(model: CausalModel, extremes: Extremes) -> Intervention:
    """It acts where ZH is extreme now, up to the size that the tail expects within the lead."""
    history, levels = model.history, len(model.history.levels)
    active = history.zh[-1] >= EXTREME_DBZ
    row, column = np.nonzero(active.any(axis=0))
    radius = model.radius.pixels
    scopes = np.stack([with_neighbours(s, radius)[..., row, column] for s in filled(history)[:-1]])
    expected = [model.step(scopes[s : s + LAGS][::-1])[:levels] for s in range(STEPS - LAGS)]
    observed = history.zh[LAGS:][..., row, column]
    surprises = np.where(observed >= EXTREME_DBZ, observed - expected, np.nan)
    persistence = float(np.exp(-history.step_minutes / MEMORY_MINUTES))
    effect = np.zeros(active.shape, np.float32)
    effect[:, row, column] = follow_effect(surprises, persistence)
    tail, strongest = extremes.tail, float(np.nanmax(history.zh))
    ceiling = tail.size_dbz(len(extremes.peaks)) if tail else strongest
    return Intervention(effect * active, persistence, ceiling)
