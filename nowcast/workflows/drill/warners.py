"""Who warns where and when: a trainee, a model, or someone who warns everything.

Each gives a boolean array (scan, place): whether a warning issued before that scan was in force.
"""

from collections.abc import Sequence

import numpy as np

from nowcast.caching import BoundedCache
from nowcast.case import MINUTE, REFLECTIVITY
from nowcast.errors import InputError
from nowcast.forecasting.registry import Model
from nowcast.forecasting.runner import forecast
from nowcast.verification.contingency import exceeds
from nowcast.workflows.drill.attempt import StormWarning
from nowcast.workflows.drill.definition import LONGEST_WARNING_MINUTES, Exercise
from nowcast.workflows.drill.truth import Truth

SLACK_MINUTES = 0.5  # scans are seldom on the second
_REISSUE_MINUTES = 20
_by_model: BoundedCache[np.ndarray] = BoundedCache(200)


def by_trainee(warnings: Sequence[StormWarning], truth: Truth) -> np.ndarray:
    """A warning of strong echo is one of weaker echo too."""
    warned = np.zeros_like(truth.observed)
    for warning in warnings:
        if warning.threshold_dbz >= truth.threshold_dbz:
            scans = _between(truth.times, warning.issued, warning.ends)
            warned[scans] |= warning.covers(truth.places.x, truth.places.y)
    return warned


def everything(truth: Truth) -> np.ndarray:
    warned = np.ones_like(truth.observed)
    warned[0] = False
    return warned


def scans_between_forecasts(exercise: Exercise) -> int:
    return max(1, round(_REISSUE_MINUTES / exercise.step_minutes))


def by_model(exercise: Exercise, model: Model, truth: Truth) -> np.ndarray:
    """Each forecast warns wherever it reaches the threshold, and replaces the one before."""
    key = (exercise.name, model.name, model.version, truth.threshold_dbz)
    return _by_model.get(key, lambda: _model_warnings(exercise, model, truth))


def _model_warnings(exercise: Exercise, model: Model, truth: Truth) -> np.ndarray:
    warned, times = np.zeros_like(truth.observed), truth.times
    every, due, refusal = scans_between_forecasts(exercise), 0, None
    for scan, issued in enumerate(times[:-1]):
        if scan < due:
            continue
        ends = min(issued + LONGEST_WARNING_MINUTES * MINUTE, times[-1])
        try:
            peak = _forecast_peak(exercise, model, issued, ends)
        except InputError as error:  # too few scans so far, or an outage: try at the next one
            refusal = error
            continue
        expected = exceeds(peak, truth.threshold_dbz, "radar")
        warned[_between(times, issued, ends)] = truth.places.near(expected)
        due = scan + every
    if refusal and not due:
        raise refusal
    return warned


def _forecast_peak(
    exercise: Exercise, model: Model, issued: np.datetime64, ends: np.datetime64
) -> np.ndarray:
    ahead = forecast(exercise.seen(issued), model.name, lead_minutes=LONGEST_WARNING_MINUTES)
    steps = max(1, np.count_nonzero(_between(ahead["time"].values, issued, ends)))
    return ahead[REFLECTIVITY].values[:steps].max(axis=0)


def _between(times: np.ndarray, issued: np.datetime64, ends: np.datetime64) -> np.ndarray:
    return (ends > issued) & (times > issued) & ((times - ends) / MINUTE <= SLACK_MINUTES)
