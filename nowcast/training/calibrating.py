"""Fitting a model's calibration: matching, lead by lead, the area above each reflectivity."""

from collections.abc import Iterable

import numpy as np
import xarray as xr

from nowcast.case import MINUTE, read_frames, until
from nowcast.errors import InputError
from nowcast.forecasting.calibration import KNOTS_DBZ, Calibration
from nowcast.forecasting.registry import Model
from nowcast.forecasting.request import MAX_LEAD_MINUTES
from nowcast.forecasting.run import plan_run
from nowcast.forecasting.tasks import RADAR
from nowcast.verification.schedule import issue_times, matching_scans

# Forecast area over observed area. Chosen on validation: a little too much area scores better.
AREA_FACTOR = 1.08
_BINS_PER_DBZ = 4
_EDGES_DBZ = np.arange(80 * _BINS_PER_DBZ) / _BINS_PER_DBZ
_FEWEST_PIXELS = 500
_SMALLEST_GAP_DBZ = 1.0
# Area that a model has lost altogether, as to inflow, isn't made up from its faintest echo.
_LOWEST_RAW_SHARE = 0.78


def fit_calibration(model: Model, cases: Iterable[xr.Dataset]) -> Calibration:
    """From forecasts at every fifth scan of `cases`, which the model must not have learned from."""
    areas = sum(
        (_areas(model, case) for case in cases), np.zeros((RADAR.reach, 2, len(_EDGES_DBZ)))
    )
    rows = [np.zeros(len(KNOTS_DBZ))]
    for said, seen in areas:
        rows.append(_offsets(said, seen, fallback=rows[-1]))
    return Calibration(np.array([_increasing(KNOTS_DBZ + row) for row in rows[1:]]))


def _areas(model: Model, case: xr.Dataset) -> np.ndarray:
    """Pixels at or above each edge: (lead step, forecast or observed, edge)."""
    areas, times = np.zeros((RADAR.reach, 2, len(_EDGES_DBZ))), case["time"].values
    for issued in issue_times(case):
        lead_minutes = min(MAX_LEAD_MINUTES, (times[-1] - issued) / MINUTE)
        try:
            run = plan_run(until(case, issued), model, lead_minutes, calibrated=False)
        except InputError:
            continue  # an outage or too short a past: the other issue times serve
        seconds = 60 * run.case_step_minutes * np.arange(1, len(run.leads) + 1)
        scans = matching_scans(
            times, issued + seconds.astype("timedelta64[s]"), run.case_step_minutes
        )
        for lead, said, scan in zip(run.leads, run.field(), scans, strict=True):
            if scan >= 0 and 1 <= round(lead) <= RADAR.reach:
                seen = read_frames(case, [scan])[0]
                both = ~np.isnan(said + seen)
                areas[round(lead) - 1] += _area_above(said[both]), _area_above(seen[both])
    return areas


def _area_above(dbz: np.ndarray) -> np.ndarray:
    bins = np.minimum((dbz * _BINS_PER_DBZ).astype(int), len(_EDGES_DBZ) - 1)
    return np.bincount(bins, minlength=len(_EDGES_DBZ))[::-1].cumsum()[::-1]


def _offsets(said: np.ndarray, seen: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    """Raw minus corrected dBZ at each knot. A rare knot follows the last well-observed one."""
    wanted = np.interp(KNOTS_DBZ, _EDGES_DBZ, seen)
    known = wanted >= _FEWEST_PIXELS
    if not known.any():
        return fallback
    raw = np.interp(-AREA_FACTOR * wanted[known], -said, _EDGES_DBZ)
    raw = np.maximum(raw, _LOWEST_RAW_SHARE * KNOTS_DBZ[known])
    offsets = np.interp(KNOTS_DBZ, KNOTS_DBZ[known], raw - KNOTS_DBZ[known])
    # Smoothed, so as not to learn the class boundaries of a provider that stores coarse classes.
    return np.convolve(
        np.pad(offsets, 1, "reflect", reflect_type="odd"), [0.25, 0.5, 0.25], "valid"
    )


def _increasing(raw_dbz: np.ndarray) -> np.ndarray:
    ramp = _SMALLEST_GAP_DBZ * np.arange(1, len(raw_dbz) + 1)
    return np.maximum.accumulate(np.maximum(raw_dbz - ramp, 0)) + ramp
