"""Loops of ZH, ZDR and KDP, and of what they contribute."""

from dataclasses import replace
from functools import cache, partial

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.case import REFLECTIVITY, TimeLike
from nowcast.dualpol.gain import Check
from nowcast.dualpol.moments import VARIABLES, level_name
from nowcast.figures import colours
from nowcast.figures.colours import Scale
from nowcast.figures.contribution_charts import COLOURS
from nowcast.figures.loop import Panel, Shape, observation
from nowcast.figures.style import MUTED, SERIES

HELPED, HURT = "#f08c40", "#58b0f0"
_LIMITS = (1, 2, 3, 5, 10, 20, 30, 50)
_MOST_MARKERS = 500


def _result_scale(parts: xr.Dataset) -> Scale:
    return colours.RAIN_RATE if parts.attrs["target"] == "rain" else colours.REFLECTIVITY


def _change_scale(parts: xr.Dataset, title: str) -> Scale:
    """One round limit for every map of a result, which all but its strongest changes lie within."""
    change = np.abs(parts["full"].values - parts["conventional"].values)
    noticeable = change[change > 0.1]
    reach = np.percentile(noticeable, 97) if noticeable.size else 0
    limit = next((limit for limit in _LIMITS if limit >= reach), _LIMITS[-1])
    return colours.diverging(limit, parts.attrs["units"], title)


def _panel(title: str, field: xr.DataArray, scale: Scale, colour: str | None = None) -> Panel:
    """A nowcast is stamped with its lead; rain would otherwise be stamped as observed."""
    times = () if "issue_time" in field.coords else field.indexes["time"]
    return Panel(
        title, field, scale, colour, captions=[f"Estimated · {time:%H:%M} UTC" for time in times]
    )


def result_panels(parts: xr.Dataset) -> list[Panel]:
    """Full, conventional, and their difference."""
    what = "Rain" if parts.attrs["target"] == "rain" else "Nowcast"
    change = parts["full"] - parts["conventional"]
    return [
        _panel(f"{what} with ZDR and KDP", parts["full"], _result_scale(parts), SERIES[0]),
        _panel(
            f"{what} of a conventional radar", parts["conventional"], _result_scale(parts), MUTED
        ),
        _panel("Added by ZDR and KDP", change, _change_scale(parts, "Contribution")),
    ]


def variable_panels(case: xr.Dataset, parts: xr.Dataset) -> list[Panel]:
    """The observation, and each variable's share."""
    scale, shares = _change_scale(parts, "Contribution"), parts["contribution"]
    added = [
        _panel(f"Added by {name}", shares.sel(variable=name), scale, COLOURS[name])
        for name in VARIABLES
    ]
    return [_observed_panel(case, parts), *added]


def height_panels(case: xr.Dataset, parts: xr.Dataset) -> list[Panel]:
    """The observation, and each height's share."""
    scale = _change_scale(parts, "Contribution")
    added = [
        _panel(f"Added from {level_name(float(share['height']) / 1000)}", share, scale)
        for share in parts["contribution_by_height"]
    ]
    return [_observed_panel(case, parts), *added]


def _observed_panel(case: xr.Dataset, parts: xr.Dataset) -> Panel:
    """Reflectivity over the result's times; the issue scan, still, if none follows it."""
    count = parts.sizes["time"]
    if "issue_time" in parts.coords:
        field = observation(case, parts["issue_time"].data[()], before=0, after=count)
        if len(field) == 1:
            return Panel("ZH at the issue time", field[0].drop_vars("time"), colours.REFLECTIVITY)
        field = field[1:]
    else:
        field = observation(case, parts["time"].values[-1], before=count - 1, after=0)
    return Panel("Observed ZH, column maximum", field, colours.REFLECTIVITY)


def check_panels(parts: xr.Dataset, check: Check) -> list[Panel]:
    """The truth beside the full result, and where ZDR and KDP brought it nearer."""
    truth = check.truth.drop_vars("issue_time", errors="ignore")
    title = "Known rain" if parts.attrs["target"] == "rain" else "Observed ZH"
    saved = _change_scale(parts, "Error saved")
    return [
        Panel(title, truth, _result_scale(parts)),
        result_panels(parts)[0],
        _panel("Helped (+) or hurt (−)", check.error_saved, saved),
    ]


def gauge_markers(saved: pd.DataFrame) -> list[Shape]:
    """The gauges where ZDR and KDP mattered most, coloured as the map of help and hurt is."""
    strongest = saved.loc[saved["error_saved"].abs().nlargest(_MOST_MARKERS).index]
    return [
        Shape("marker", [x], [y], HELPED if value > 0 else HURT, f"{value:+.1f}", "Gauges")
        for x, y, value in strongest[["x", "y", "error_saved"]].to_numpy()
        if abs(value) >= 0.05
    ]


def moment_panels(
    case: xr.Dataset, around: TimeLike, heights_m: list[float | None], scans: int = 12
) -> list[Panel]:
    """A row of ZH, ZDR and KDP for each height; None for a case without heights."""
    panels = []
    for height in heights_m:
        where = "" if height is None else f", {level_name(height / 1000)}"
        read = partial(observation, case, around, before=scans, after=scans, height=height)
        zh = read(variable=REFLECTIVITY)
        panels.append(Panel(f"ZH{where}", zh, colours.REFLECTIVITY))
        for name in VARIABLES:
            scale = _with_no_echo(colours.scale_for(case, name))
            field = None
            if name in case:
                field = read(variable=name).clip(min=scale.levels[1])
                field = field.where(zh != 0, scale.levels[0])
            panels.append(Panel(name + where, field, scale, message=f"This case has no {name}."))
    return panels


@cache
def _with_no_echo(scale: Scale) -> Scale:
    """ZDR and KDP are NaN in clear air, which must not be drawn as no data."""
    levels = np.append(scale.levels[0] - 1, scale.levels[:-1])
    return replace(scale, levels=levels, lowest_means="no echo")


def extremes_panels(forecasts: xr.Dataset) -> list[Panel]:
    observed = forecasts["observed"].drop_vars("issue_time").dropna("time", how="all")
    return [
        Panel(
            "Observed ZH",
            observed if observed.size else None,
            colours.REFLECTIVITY,
            message="The case ends at the issue time.",
        ),
        Panel("Causal model", forecasts["without"], colours.REFLECTIVITY),
        Panel("With extremes", forecasts["with_extremes"], colours.REFLECTIVITY),
    ]
