"""`nowcast.forecast`: from a case and a model to a dataset."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr

from nowcast.case import (
    VARIABLES,
    TimeLike,
    as_case,
    kind_of,
    main_variable,
    until,
    with_assumptions,
)
from nowcast.forecasting.member_products import member_variables
from nowcast.forecasting.registry import get_model
from nowcast.forecasting.request import check_members, check_size, checked_thresholds
from nowcast.forecasting.run import Run, plan_run
from nowcast.forecasting.tasks import is_water_vapour

_FRAME = ("time", "y", "x")


def forecast(
    case: xr.Dataset,
    model: str | None = None,
    issue_time: TimeLike | None = None,
    *,
    lead_minutes: float | None = None,
    members: int = 0,
    thresholds: Sequence[float] | None = None,
    calibrated: bool | None = None,
) -> xr.Dataset:
    """Forecast from the last scan at or before `issue_time`, seeing nothing later.

    The result is a case over the valid times, on the case's grid and step: ten steps for radar and
    five for satellite, or as many as cover `lead_minutes`. It has no data where the issue scan has
    none. `thresholds` adds `probability` (of echo at least as strong, or tops at least as cold).
    `members` adds `members`, and for radar `accumulation`, `arrival_chance` and `arrival_minutes`.

    Networks are calibrated unless `calibrated` is false; baselines only if it is true.
    """
    seen = until(as_case(case), issue_time)
    chosen, levels = get_model(model, kind_of(case)), checked_thresholds(thresholds)
    check_members(members, chosen)
    run = plan_run(seen, chosen, lead_minutes, calibrated, field_only=not (members or levels))
    check_size(run.history.scans.shape[1:], len(run.leads), 1 + members + len(levels))
    name = main_variable(case)
    variables: dict[str, Any] = {name: (_FRAME, run.field(), VARIABLES[name])}
    if levels:
        chances = np.stack([run.probability(level) for level in levels])
        variables["probability"] = (("threshold", *_FRAME), chances, {"units": "1"})
        variables["threshold"] = ("threshold", levels, {"units": VARIABLES[name]["units"]})
    if members:
        variables |= member_variables(run.members(int(members)), name, run.case_step_minutes)
    return _dataset(seen, run, variables)


def _dataset(seen: xr.Dataset, run: Run, variables: dict[str, Any]) -> xr.Dataset:
    from nowcast.forecasting.device import describe_device

    issued = seen["time"].values[-1]
    minutes = np.arange(1, len(run.leads) + 1) * run.case_step_minutes
    coords = {
        "time": (
            "time",
            issued + np.rint(60 * minutes).astype("timedelta64[s]"),
            seen["time"].attrs,
        ),
        "lead": ("time", minutes, {"units": "minutes", "standard_name": "forecast_period"}),
        "issue_time": ((), issued, {"standard_name": "forecast_reference_time"}),
    } | {name: seen[name].variable for name in ("y", "x", "crs") if name in seen.coords}
    attrs = {
        "model": run.model.name,
        "model_version": run.model.version,
        "calibrated": int(run.calibrated),
        "trained_on_this_case": int(run.model.was_trained_on(seen)),
        "device": describe_device(),
    }
    ahead = xr.Dataset(variables, coords, seen.attrs | attrs)
    if "crs" in coords:
        for variable in ahead.data_vars.values():
            variable.attrs["grid_mapping"] = "crs"
    return with_assumptions(ahead, *_adjustments(seen, run))


def _adjustments(seen: xr.Dataset, run: Run) -> list[str]:
    history, title, said = run.history, run.model.title, []
    if history.step_minutes != run.case_step_minutes:
        said.append(
            f"{title} ran on a step of {history.step_minutes:.3g} minutes, resampled from the "
            f"case's {run.case_step_minutes:.3g}."
        )
    if run.shape != history.scans.shape[1:]:
        pixel_km = history.pixel_km * history.scans.shape[1] / run.shape[0]
        said.append(
            f"{title} ran on {pixel_km:.2g} km pixels, resampled from the case's "
            f"{history.pixel_km:.2g} km."
        )
    if filled := history.filled_ages_minutes:
        ages = ", ".join(f"{age:.0f}" for age in filled)
        said.append(
            f"The frames {ages} minutes before the issue time were filled in from the nearest "
            f"scan, moved along the flow."
        )
    if is_water_vapour(seen) and run.model.card:
        said.append(
            "The networks saw only the infrared window; their water-vapour skill is unmeasured."
        )
    return said
