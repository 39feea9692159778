"""A forecast's options, checked against the case and the model."""

import math
from collections.abc import Sequence

import numpy as np

from nowcast.case import Kind
from nowcast.errors import InputError
from nowcast.forecasting.registry import Model
from nowcast.forecasting.tasks import TASKS

MAX_LEAD_MINUTES = 120
MAX_STEPS = 240
MAX_MEMBERS = 100
MAX_VALUES = 2_000_000_000  # in one forecast: 8 GB


def steps_for(lead_minutes: float | None, step_minutes: float, kind: Kind) -> int:
    usual = TASKS[kind].steps
    if lead_minutes is None:
        return usual
    # A step of slack lets whole steps cover the limit.
    limit = min(max(MAX_LEAD_MINUTES, usual * step_minutes), MAX_STEPS * step_minutes)
    if not 0 < lead_minutes <= limit + step_minutes:
        raise InputError(f"The lead must be between 0 and {limit:g} minutes, not {lead_minutes:g}.")
    return max(1, math.ceil(lead_minutes / step_minutes - 0.25))


def checked_thresholds(thresholds: Sequence[float] | float | None) -> list[float]:
    if thresholds is None:
        return []
    try:
        values = np.asarray(thresholds, float).ravel()
    except (TypeError, ValueError):
        values = np.array([np.nan])
    if not np.isfinite(values).all():
        raise InputError(f"Thresholds must be numbers, not {thresholds!r}.")
    return list(dict.fromkeys(values.tolist()))


def check_members(members: int, model: Model) -> None:
    if members not in range(MAX_MEMBERS + 1):
        raise InputError(f"A forecast can have 0 to {MAX_MEMBERS} members, not {members}.")
    if members and not model.probabilistic:
        raise InputError(f"{model.name} forecasts one field and has no members; steered has.")


def check_size(shape: Sequence[int], steps: int, fields: int) -> None:
    if math.prod(shape) * steps * fields > MAX_VALUES:
        raise InputError(
            f"{fields} fields of {steps} steps on {shape[0]} x {shape[1]} pixels would take over "
            f"{4 * MAX_VALUES / 1e9:g} GB; choose a region, a shorter lead or fewer members."
        )
