"""Panels and overlays that are made from forecasts."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import xarray as xr

from nowcast.case import MINUTE, REFLECTIVITY, Kind, TimeLike, kind_of, main_variable
from nowcast.figures import colours
from nowcast.figures.loop import Panel, Shape, observation
from nowcast.forecasting.member_products import member_variables
from nowcast.forecasting.registry import Model
from nowcast.geo.grid import Grid
from nowcast.verification.contingency import UNITS, exceeds
from nowcast.verification.schedule import matching_scans

ARROW_MINUTES = 30
_ARROWS_ACROSS = 18
_VOLUME_PRODUCTS = {
    "lowest_reflectivity": "Lowest tilt",
    "VRADH": "Radial velocity",
    "echo_top": "Echo top",
    "VIL": "VIL",
}


def hour_minute(time: np.datetime64 | np.ndarray) -> str:
    return str(np.datetime_as_string(time, "m"))[-5:]


def event_text(threshold: float, kind: Kind) -> str:
    return f"{'≥' if kind == 'radar' else '≤'} {threshold:g} {UNITS[kind]}"


def observed_panel(case: xr.Dataset, issue_time: TimeLike, before: int, after: int) -> Panel:
    field = observation(case, issue_time, before=before, after=after)
    return Panel(
        "Observed", field, colours.scale_for(case), "#ffffff", message="No scan at this time"
    )


def forecast_panel(model: Model, ahead: xr.Dataset, observed: Panel) -> Panel:
    """The observation up to the issue time, and the forecast from there."""
    field = ahead[main_variable(ahead)]
    return Panel(model.title, field, colours.scale_for(ahead), model.colour, observed)


def model_panel(model: Model, ahead: xr.Dataset | str, observed: Panel) -> Panel:
    """A forecast, or the sentence that says why there is none."""
    if isinstance(ahead, str):
        return Panel(model.title, None, observed.scale, model.colour, message=ahead)
    return replace(forecast_panel(model, ahead, observed), message="Beyond the last lead")


def probability_panel(model: Model, ahead: xr.Dataset, observed: Panel) -> Panel:
    field = ahead["probability"].isel(threshold=0)
    event = event_text(float(field["threshold"]), kind_of(ahead))
    wording = f"chance of {event}" if model.probabilistic else f"{event}, yes or no"
    return Panel(f"{model.title}: {wording}", field, colours.PROBABILITY, model.colour, observed)


def outcome_panel(model: Model, ahead: xr.Dataset, observed: Panel, threshold: float) -> Panel:
    """Hits, misses and false alarms, on the pixels and scans that the scores count."""
    kind, field = kind_of(ahead), ahead[main_variable(ahead)]
    checked, truth = _verifying(field, observed)
    said, seen = (exceeds(values, threshold, kind) for values in (checked.values, truth))
    codes = np.array([0, 2, 3, 1], np.float32)[2 * said.view(np.uint8) + seen]
    codes[np.isnan(truth)] = np.nan
    title = f"{model.title}: {event_text(threshold, kind)}"
    return _checked(Panel(title, checked.copy(data=codes), colours.OUTCOME, model.colour, observed))


def error_panel(model: Model, ahead: xr.Dataset, observed: Panel) -> Panel:
    checked, truth = _verifying(ahead[main_variable(ahead)], observed)
    limit = 10 if colours.scale_for(ahead) is colours.WATER_VAPOUR else 50
    scale = colours.diverging(limit, UNITS[kind_of(ahead)], "Forecast minus observed")
    error = checked.copy(data=checked.values - truth)
    return _checked(Panel(f"{model.title} minus observed", error, scale, model.colour, observed))


def _checked(panel: Panel) -> Panel:
    return replace(panel, message="No scan to check this forecast against")


def _verifying(field: xr.DataArray, observed: Panel) -> tuple[xr.DataArray, np.ndarray]:
    """The frames of a forecast that have a scan at their time, and those scans."""
    assert observed.field is not None
    step = float(field["lead"][0])
    scans = matching_scans(observed.field["time"].values, field["time"].values, step)
    return field.isel(time=scans >= 0), observed.field.values[scans[scans >= 0]]


def member_panels(model: Model, members: xr.DataArray, observed: Panel) -> list[Panel]:
    return [
        Panel(f"{model.title}, member {number}", field, observed.scale, model.colour, observed)
        for number, field in enumerate(members, 1)
    ]


def accumulation_panels(model: Model, ahead: xr.Dataset, observed: Panel) -> list[Panel]:
    """Rain since the issue time. The radar's own total runs to the first missing scan."""
    mean, scale = ahead["accumulation"], colours.ACCUMULATION
    checked, truth = _verifying(mean, observed)
    unbroken = int((checked["time"].values == mean["time"].values[: len(checked)]).sum())
    fallen = None
    if unbroken:
        totals = member_variables(truth[None, :unbroken], REFLECTIVITY, float(mean["lead"][0]))
        fallen = checked[:unbroken].copy(data=totals["accumulation"][1]).drop_vars("issue_time")
    whole = f"Forecast total to +{float(mean['lead'][-1]):.0f} min"
    return [
        Panel("Rain by radar since the issue time", fallen, scale, message="No scan at this time"),
        Panel(f"{model.title}: mean of members", mean, scale, model.colour),
        Panel(
            "One member in ten has more",
            ahead["accumulation_p90"],
            scale,
            "#b57bee",
            captions=[whole],
            is_forecast=True,
        ),
    ]


def successive_panel(model: Model, frames: Sequence[xr.DataArray], scale: colours.Scale) -> Panel:
    """Frames of forecasts for one valid time, on a clock of their issue times."""
    issued = [frame["issue_time"].values for frame in frames]
    captions = [
        f"Issued {hour_minute(at)} UTC · +{(frame['time'].values - at) / MINUTE:.0f} min"
        for at, frame in zip(issued, frames, strict=True)
    ]
    field = xr.DataArray(np.stack([f.values for f in frames]), {"time": issued}, ("time", "y", "x"))
    return Panel(
        model.title,
        field,
        scale,
        model.colour,
        captions=captions,
        message="Too few scans yet",
        is_forecast=True,
    )


def volume_panels(case: xr.Dataset, issue_time: TimeLike, before: int, after: int) -> list[Panel]:
    panels = []
    for name in volume_products(case):
        title = _VOLUME_PRODUCTS[name]
        if nyquist := case[name].attrs.get("nyquist_m_s"):
            title += f", folds at ±{float(nyquist):.0f} m/s"
        elif name == "VRADH":
            title += ", may be folded"
        field = observation(case, issue_time, before=before, after=after, variable=name)
        panels.append(Panel(title, field, colours.scale_for(case, name)))
    return panels


def volume_products(case: xr.Dataset) -> list[str]:
    return [name for name in _VOLUME_PRODUCTS if name in case]


def motion_arrows(motion: xr.Dataset, present: np.ndarray) -> Shape:
    """Arrows as long as `ARROW_MINUTES` of travel, in the blocks that hold anything `present`."""
    grid = Grid.of(motion)
    block = max(1, max(grid.shape) // _ARROWS_ACROSS)
    starts = [np.arange(0, size, block) for size in grid.shape]
    occupied = np.logical_or.reduceat(np.logical_or.reduceat(present, starts[0]), starts[1], axis=1)
    rows, columns = (
        np.minimum(block * index + block // 2, size - 1)
        for index, size in zip(np.nonzero(occupied), grid.shape, strict=True)
    )
    metres_per_kmh = ARROW_MINUTES / 60 * grid.spacing_m / grid.pixel_km
    x, y = (
        np.stack([tail, tail + motion[name].values[rows, columns] * metres_per_kmh], axis=1)
        for tail, name in ((grid.x[columns], "u"), (grid.y[rows], "v"))
    )
    return Shape("arrows", x, y, layer="Motion")


def speed_panel(motion: xr.Dataset, present: np.ndarray) -> Panel:
    """The flow's speed wherever there was something to follow."""
    speed = np.where(present, np.hypot(motion["u"].values, motion["v"].values), 0)
    caption = f"At {hour_minute(motion['time'].values)} UTC · arrows show {ARROW_MINUTES} min"
    return Panel("Motion", xr.DataArray(speed, dims=("y", "x")), colours.SPEED, captions=[caption])


def convection_markers(new_convection: xr.DataArray, start: TimeLike) -> Shape:
    """One marker for each cluster of fast-cooling tops."""
    from scipy import ndimage

    marked = new_convection.values
    labels, count = ndimage.label(ndimage.maximum_filter(marked, 3), np.ones((3, 3)))
    centres = np.reshape(ndimage.center_of_mass(marked, labels, range(1, count + 1)), (-1, 2))
    x, y = Grid.of(new_convection).from_pixel(*centres.T)
    return Shape("marker", x, y, "#ff4fd8", layer="Likely new convection", start=start)
