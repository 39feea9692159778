"""When forecasts are issued for scoring, and which scan is the truth for each valid time."""

import numpy as np
import xarray as xr

from nowcast.case import MINUTE, Kind, TimeLike, as_utc, kind_of, step_minutes
from nowcast.errors import InputError

# A headline figure's forecasts see this many scans and run this many steps.
HEADLINE_STEPS: dict[Kind, int] = {"radar": 10, "satellite": 5}
# Under half a step, so that a missing scan's neighbours never stand in for it.
_JITTER_STEPS = 0.4
_SHORT_HISTORY = 6  # enough for the default model

Period = tuple[TimeLike | None, TimeLike | None]


def scoring_step_minutes(case: xr.Dataset) -> float:
    step = step_minutes(case)
    if step is None:
        raise InputError("This case has a single scan, so no forecast can be checked against it.")
    return step


def issue_times(case: xr.Dataset, every: int = 5, period: Period | None = None) -> np.ndarray:
    """The tenth scan (satellite: fifth), then every fifth, while the case outlasts all the leads.

    A case too short for that gets one forecast, from the tenth, the sixth or the middle scan,
    whichever has a scan after it. `period` keeps the issue times inside it, or else its first scan.
    """
    if every < 1:
        raise InputError(f"Forecasts can be issued every 1 or more scans, not every {every}.")
    times, steps = case["time"].values, HEADLINE_STEPS[kind_of(case)]
    step = scoring_step_minutes(case)
    history = next(
        scans for scans in (steps, _SHORT_HISTORY, len(times) // 2 + 1, 1) if scans < len(times)
    )
    first = history - 1
    chosen = times[first::every]
    whole = (times[-1] - chosen) / MINUTE >= (steps - _JITTER_STEPS) * step
    chosen = chosen[: max(1, int(whole.sum()))]
    if period is None:
        return chosen
    for candidates in (_within(chosen, period), _within(times[first:-1], period)[:1]):
        if candidates.size:
            return candidates
    start, end = np.datetime_as_string(times[[first, -2]], "m")
    raise InputError(f"The period holds no issue time; this case has them from {start} to {end}.")


def middle_issue_time(case: xr.Dataset) -> np.datetime64:
    """A scan with both a past to learn from and a future to check, if the case has one."""
    if case.sizes["time"] <= 2:
        return case["time"].values[-1]
    scorable = issue_times(case, every=1)
    return scorable[len(scorable) // 2]


def _within(times: np.ndarray, period: Period) -> np.ndarray:
    start, end = period
    times = times if start is None else times[times >= as_utc(start)]
    return times if end is None else times[times <= as_utc(end)]


def matching_scans(times: np.ndarray, wanted: np.ndarray, step_minutes: float) -> np.ndarray:
    """The index in `times` of the scan at each wanted time, give or take jitter; -1 for none."""
    after = np.searchsorted(times, wanted).clip(max=len(times) - 1)
    before = (after - 1).clip(min=0)
    nearest = np.where(abs(times[before] - wanted) <= abs(times[after] - wanted), before, after)
    close = abs(times[nearest] - wanted) / MINUTE <= _JITTER_STEPS * step_minutes
    return np.where(close, nearest, -1)
