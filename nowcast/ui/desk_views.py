"""The views of the Radar and Satellite pages. Each makes a loop of what has finished so far."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import xarray as xr

from nowcast.case import MINUTE, kind_of, main_variable, read_frames
from nowcast.errors import InputError
from nowcast.figures import colours
from nowcast.figures import loop_views as views
from nowcast.figures.loop import Loop, Panel, Shape
from nowcast.forecasting.products import cooling_tops, motion_of
from nowcast.forecasting.registry import Model
from nowcast.forecasting.runner import forecast
from nowcast.ui.desk import Desk

_MEMBERS_SHOWN = 5
_SUCCESSIVE_FORECASTS = 10
_ECHO_DBZ, _CLOUD_K = 10, 273


def _loop(desk: Desk, panels: Sequence[Panel], shapes: Sequence[Shape] = ()) -> Loop:
    return Loop(desk.case, panels, desk.issue, shapes)


def _waiting(desk: Desk, title: str, message: str, colour: str | None = None) -> Panel:
    return Panel(title, None, desk.observed.scale, colour, message=message)


def _beside_observation(
    desk: Desk, make: Callable[[Model, xr.Dataset, Panel], Panel], *thresholds: float
) -> Loop:
    panels = [desk.observed]
    for model in desk.models:
        ahead = desk.forecast(model, *thresholds)
        if isinstance(ahead, str):
            panels.append(_waiting(desk, model.title, ahead, model.colour))
        else:
            panels.append(make(model, ahead, desk.observed))
    return _loop(desk, panels)


def forecasts(desk: Desk) -> Loop:
    return _beside_observation(desk, views.forecast_panel)


def outcomes(desk: Desk, threshold: float) -> Loop:
    return _beside_observation(desk, partial(views.outcome_panel, threshold=threshold))


def errors(desk: Desk) -> Loop:
    return _beside_observation(desk, views.error_panel)


def probabilities(desk: Desk, threshold: float) -> Loop:
    return _beside_observation(desk, views.probability_panel, threshold)


def _first_members(ahead: xr.Dataset) -> xr.Dataset:
    return ahead[["members"]].isel(member=slice(_MEMBERS_SHOWN)).copy(deep=True)


def members(desk: Desk) -> Loop:
    model, ahead = desk.ensemble_model, desk.from_members(_first_members)
    if isinstance(ahead, str):
        return _loop(desk, [desk.observed, _waiting(desk, model.title, ahead, model.colour)])
    return _loop(
        desk, [desk.observed, *views.member_panels(model, ahead["members"], desk.observed)]
    )


def _rain_totals(ahead: xr.Dataset) -> xr.Dataset:
    return ahead[["accumulation", "accumulation_p90"]]


def accumulation(desk: Desk) -> Loop:
    model, ahead = desk.ensemble_model, desk.from_members(_rain_totals)
    if isinstance(ahead, str):
        return _loop(desk, [desk.observed, _waiting(desk, model.title, ahead, model.colour)])
    return _loop(desk, views.accumulation_panels(model, ahead, desk.observed))


def motion(desk: Desk) -> Loop:
    flow = desk.result("motion", "Finding the motion", partial(motion_of, desk.case, desk.issue))
    if isinstance(flow, str):
        return _loop(desk, [desk.observed, _waiting(desk, "Motion", flow)])
    scan = desk.issue_scan
    present = scan >= _ECHO_DBZ if kind_of(desk.case) == "radar" else scan <= _CLOUD_K
    panels = [desk.observed, views.speed_panel(flow, present)]
    return _loop(desk, panels, [views.motion_arrows(flow, present)])


def successive(desk: Desk) -> Loop:
    """Forecasts for the last valid time that was observed, from ever later issue times."""
    times, first = desk.case["time"].values, int(np.searchsorted(desk.case["time"], desk.issue))
    last = first + desk.window[1]
    if last == first:  # nothing was observed after the issue time: look back at the newest scan
        reach = (times[last] - times) / MINUTE < (desk.steps + 0.5) * desk.step_minutes
        first = int(reach.argmax())
    issues = times[first : last : max(1, -(-(last - first) // _SUCCESSIVE_FORECASTS))]
    truth = xr.DataArray(read_frames(desk.case, [last])[0], dims=("y", "x"))
    valid = f"{views.hour_minute(times[last])} UTC"
    panels = [replace(desk.observed, field=truth, captions=[f"Observed · {valid}"])]
    for model in desk.models:
        work = partial(_forecasts_for, desk, model, issues, times[last])
        doing = f"Running {model.title} from {len(issues)} issue times"
        frames = desk.result(("successive", model.name, model.version), doing, work)
        if isinstance(frames, str):
            panels.append(_waiting(desk, model.title, frames, model.colour))
        else:
            panel = views.successive_panel(model, frames, desk.observed.scale)
            panels.append(replace(panel, title=f"{model.title}, for {valid}"))
    return Loop(desk.case, panels, clock="Issued")


def _forecasts_for(
    desk: Desk, model: Model, issues: np.ndarray, valid: np.datetime64
) -> list[xr.DataArray]:
    usable = issues[issues >= desk.case["time"].values[: model.scans_needed][-1]]
    if not len(usable):
        raise InputError(f"{model.title} needs {model.scans_needed} scans before this time.")
    options = partial(forecast, lead_minutes=desk.lead_minutes, calibrated=desk.calibrated)
    fields = (options(desk.case, model.name, issue)[main_variable(desk.case)] for issue in usable)
    return [field.sel(time=valid, method="nearest").copy() for field in fields]


def volume(desk: Desk) -> Loop:
    return Loop(desk.case, views.volume_panels(desk.case, desk.issue, *desk.window), desk.issue)


def cooling(desk: Desk) -> Loop:
    work = partial(cooling_tops, desk.case, desk.issue)
    tops = desk.result("cooling", "Following the tops", work)
    if isinstance(tops, str):
        return _loop(desk, [desk.observed, _waiting(desk, "Cooling", tops)])
    markers = views.convection_markers(tops["new_convection"], desk.issue)
    caption = f"At {views.hour_minute(desk.issue)} UTC · {np.size(markers.x)} likely new cell(s)"
    still = replace(markers, start=None)
    panel = Panel(
        "Cooling along the motion",
        tops["cooling"],
        colours.COOLING,
        shapes=[still],
        captions=[caption],
    )
    return _loop(desk, [replace(desk.observed, shapes=[markers]), panel])


@dataclass(frozen=True)
class View:
    """`make` takes the desk, and a threshold if it `needs_threshold`."""

    make: Callable[..., Loop]
    help: str
    needs_threshold: bool = False


VIEWS = {
    "Forecast": View(forecasts, "each model beside what was observed"),
    "Hits": View(outcomes, "hits, misses and false alarms at a threshold", needs_threshold=True),
    "Error": View(errors, "forecast minus observed"),
    "Probability": View(probabilities, "the chance of passing a threshold", needs_threshold=True),
    "Members": View(members, "equally likely futures, each as sharp as a real scan"),
    "Rain": View(accumulation, "accumulation since the issue time, by Z = 200 R^1.6"),
    "Cooling": View(cooling, "tops that cool fast along their motion: likely new convection"),
    "Motion": View(motion, "the optical flow at the issue time"),
    "Successive": View(successive, "one valid time, as forecast from ever later issue times"),
    "Volume": View(volume, "lowest tilt, velocity, echo top and VIL"),
}
