"""One step of every node from the three before it, and ten such steps in a row."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from nowcast.dualpol.causal.discovery import in_tile_order
from nowcast.dualpol.causal.history import LAGS, STEPS, History

Step = Callable[[np.ndarray], np.ndarray]
"""From the past (lag, scope, node, pixel) to the next values (node, pixel).

Lag 0 is the latest scan. Scope 0 is the pixel, and scope 1 the mean of its neighbours.
"""

_SAMPLES = 12_000
_SPREAD_PIXELS = 4  # how far from today's echo a forecast may grow
_STRONGEST_DBZ = 75.0


@dataclass(frozen=True)
class Examples:
    """Pairs to fit a step on, with neighbouring samples adjacent."""

    past: np.ndarray  # (lag, scope, node, sample)
    following: np.ndarray  # (node, sample)

    @property
    def candidates(self) -> np.ndarray:
        """(sample, lag x scope x node)."""
        return self.past.reshape(np.prod(self.past.shape[:3]), -1).T


def with_neighbours(state: np.ndarray, radius: int) -> np.ndarray:
    """(node, y, x) to (scope, node, y, x)."""
    side = 2 * radius + 1
    square = ndimage.uniform_filter(state, side, axes=(-2, -1))
    return np.stack([state, (square * side**2 - state) / (side**2 - 1)])


def filled(history: History) -> np.ndarray:
    """The values with what is unobserved taken from the next scan, or else as no echo."""
    values = history.values.copy()
    values[-1] = np.nan_to_num(values[-1])
    for step in range(len(values) - 2, -1, -1):
        np.copyto(values[step], values[step + 1], where=np.isnan(values[step]))
    return values


def examples_of(history: History, radius: int) -> Examples:
    """Pixels observed in four scans in a row, chosen by their past alone: echo within reach."""
    scanned = np.isfinite(history.zh).any(axis=1)
    # A level that no beam reaches stays empty; one that comes and goes would look like weather.
    seen = np.isfinite(history.zh)
    steady = np.ones_like(scanned[LAGS:])
    for start in range(LAGS):
        earlier = slice(start, start - LAGS)
        steady &= scanned[earlier] & (seen[earlier] == seen[LAGS:]).all(axis=1)
    near = _near(np.fmax.reduce(history.zh[LAGS - 1 : -1], axis=1) > 0, radius)
    step, row, column = in_tile_order(steady & near, _SAMPLES)
    values = filled(history)
    past = np.empty((LAGS, 2, len(history.nodes), len(step)), np.float32)
    for scan, state in enumerate(values[:-1]):
        scopes = with_neighbours(state, radius)
        for lag in range(LAGS):
            chosen = step + LAGS - 1 - lag == scan
            past[lag][..., chosen] = scopes[..., row[chosen], column[chosen]]
    return Examples(past, values[step + LAGS, :, row, column].T)


def _near(echo: np.ndarray, pixels: int) -> np.ndarray:
    return ndimage.maximum_filter(echo, 2 * pixels + 1, axes=(-2, -1))


def roll_out(
    step: Step,
    recent: np.ndarray,
    levels: int,
    radius: int,
    push: Callable[[int, np.ndarray], np.ndarray] | None = None,
) -> np.ndarray:
    """ZH (level, lead, y, x) in the moving frame, from the last three scans (step, node, y, x).

    `push(lead, zh)` may change each step's ZH (level, y, x) before the next step sees it.
    """
    pixels = np.flatnonzero(_near(recent[-2:, :levels].max(axis=(0, 1)) > 0, _SPREAD_PIXELS))
    nodes, *shape = recent.shape[1:]
    zh = np.zeros((levels, STEPS, *shape), np.float32)
    if not pixels.size:
        return zh

    def scopes_of(state: np.ndarray) -> np.ndarray:
        return with_neighbours(state, radius).reshape(2, nodes, -1).take(pixels, axis=-1)

    past = np.stack([scopes_of(state) for state in recent[::-1]])
    state = np.zeros_like(recent[-1])
    for lead in range(STEPS):
        state.reshape(nodes, -1)[:, pixels] = step(past)
        if push:
            state[:levels] = push(lead, state[:levels])
        zh[:, lead] = state[:levels] = state[:levels].clip(0, _STRONGEST_DBZ)
        past[1:] = past[:-1]
        past[0] = scopes_of(state)
    return zh
