"""Forecasts of a causal model that is fitted on the case itself."""

from collections.abc import Collection

import numpy as np
import xarray as xr

from nowcast.caching import BoundedCache, digest
from nowcast.case import REFLECTIVITY, TimeLike, read_frames
from nowcast.dualpol.causal.dynamics import Step, filled, roll_out
from nowcast.dualpol.causal.history import LAGS, History, Node, history_of
from nowcast.dualpol.causal.interventions import Intervention, intervention_of
from nowcast.dualpol.causal.model import CausalModel, fit_causal_model
from nowcast.dualpol.causal.peaks import Extremes, find_extremes
from nowcast.dualpol.moments import on_grid, read_moments
from nowcast.verification.schedule import matching_scans

_FITTED: BoundedCache[CausalModel] = BoundedCache(200)


def causal_model(
    case: xr.Dataset, issue_time: TimeLike | None = None, *, zh_alone: bool = False
) -> CausalModel:
    """Fitted on the ten scans up to the issue time, and on nothing later."""
    history = history_of(case, issue_time)
    history = history.zh_alone() if zh_alone else history
    content = digest(history.values, history.motion.flow.numpy(), history.valid_times)
    key = (content, history.nodes, history.levels, history.pixel_km)
    return _FITTED.get(key, lambda: fit_causal_model(history))


def extremes_of(history: History) -> Extremes:
    column = np.fmax.reduce(history.zh, axis=1)
    minutes = history.step_minutes * int(np.isfinite(column).any(axis=(1, 2)).sum())
    return find_extremes(column, history.pixel_km, minutes)


def extremes_intervention(model: CausalModel) -> Intervention:
    return intervention_of(model, extremes_of(model.history))


def forecast_levels(
    model: CausalModel,
    *,
    step: Step | None = None,
    intervention: Intervention | None = None,
    conventional: Collection[Node] = (),
) -> np.ndarray:
    """ZH (level, lead, y, x) in the moving frame, by the model's own step or a rival's.

    The `conventional` nodes are given what ZH implies in place of what was measured.
    """
    history = model.history
    recent = filled(history)[-LAGS:]
    recent[:, [node in conventional for node in history.nodes]] = 0
    push = intervention.push if intervention else None
    zh = roll_out(step or model.step, recent, len(history.levels), model.radius.pixels, push)
    return zh * np.isfinite(history.zh[-1])[:, None]


def on_the_ground(history: History, moving: np.ndarray) -> np.ndarray:
    """Fields (..., lead, y, x) moved with the echo; NaN where the issue scan has no data."""
    return np.where(
        np.isfinite(history.zh[-1]).any(axis=0), history.motion.advected(moving), np.nan
    )


def over_leads(case: xr.Dataset, history: History, fields: dict[str, tuple]) -> xr.Dataset:
    """A result over the valid times, with a forecast's coordinates."""
    minutes = history.step_minutes * np.arange(1, len(history.valid_times) + 1)
    return on_grid(case, fields, history.valid_times).assign_coords(
        lead=("time", minutes, {"units": "min"}), issue_time=history.issue_time
    )


def observed_levels(case: xr.Dataset, history: History) -> np.ndarray:
    """ZH (level, lead, y, x) as later observed, where the issue scan has data; otherwise NaN."""
    scans = matching_scans(case["time"].values, history.valid_times, history.step_minutes)
    found = (scans >= 0) & (case["time"].values[scans] > history.issue_time)
    found[found] = np.isfinite(read_frames(case, scans[found])).any(axis=(1, 2))
    observed = np.full((len(scans), *history.zh.shape[1:]), np.nan, np.float32)
    observed[found] = read_moments(case[[REFLECTIVITY]], scans[found].tolist(), history.levels).zh
    return np.where(np.isfinite(history.zh[-1]), observed, np.nan).swapaxes(0, 1)
