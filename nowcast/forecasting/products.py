"""Motion, a point's arrival times, and cloud tops that cool fast."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.case import TimeLike, as_case, kind_of, until
from nowcast.errors import InputError
from nowcast.forecasting.history import current_step_minutes, read_history
from nowcast.forecasting.member_products import ARRIVAL_DBZ, first_arrivals
from nowcast.geo.grid import Grid

if TYPE_CHECKING:
    from nowcast.forecasting.scene import Scene

COOLING_STEP_LIMIT_MINUTES = 15
# Strong growth after Roberts and Rutledge (2003), of a top that has frozen but is no anvil yet.
_STRONG_COOLING_K, _FREEZING_K, _ANVIL_K = -8.0, 273.0, 241.0


def _scene(seen: xr.Dataset) -> "Scene":
    from nowcast.forecasting.scene import Scene
    from nowcast.motion.flow import FLOW_FRAMES

    return Scene(read_history(seen, FLOW_FRAMES, current_step_minutes(seen)))


def motion_of(case: xr.Dataset, issue_time: TimeLike | None = None) -> xr.Dataset:
    """The optical flow at the issue time: `u` along x and `v` along y, in km/h on the ground."""
    from nowcast.motion.advection import resize

    seen = until(as_case(case), issue_time)
    scene = _scene(seen)
    columns, rows = scene.crop(resize(scene.flow, scene.padded_shape))[0].cpu().numpy()
    width_km, height_km = Grid.of(seen).pixel_sides_km
    per_hour = 60 / scene.history.step_minutes
    speeds = {"u": columns * (width_km * per_hour), "v": rows * (-height_km * per_hour)}
    variables = {name: (("y", "x"), speed, {"units": "km h-1"}) for name, speed in speeds.items()}
    return xr.Dataset(variables, seen.isel(time=-1).drop_vars("height", errors="ignore").coords)


def arrival(
    ahead: xr.Dataset, x: float, y: float, thresholds: Sequence[float] = ARRIVAL_DBZ
) -> pd.DataFrame:
    """For the pixel at (x, y) metres, a row for each threshold.

    `chance` is the share of members that reach it. Of those, a tenth have by `earliest_minutes`,
    half by `likely_minutes` (at `likely_time`), and nine tenths by `latest_minutes`.
    """
    if "members" not in ahead:
        raise InputError("Arrival times need a forecast with members.")
    try:
        point = ahead["members"].sel(x=x, y=y, method="nearest", tolerance=Grid.of(ahead).spacing_m)
    except KeyError as error:
        raise InputError("The point lies outside the case's grid.") from error
    step = float(ahead["lead"][0])
    chance, minutes = first_arrivals(point.values, thresholds, step, [0.1, 0.5, 0.9])
    leads = dict(
        zip(("earliest_minutes", "likely_minutes", "latest_minutes"), minutes, strict=True)
    )
    likely = ahead["issue_time"].values + pd.to_timedelta(minutes[1], "min").round("s")
    return pd.DataFrame({"threshold": thresholds, "chance": chance, **leads, "likely_time": likely})


def cooling_tops(case: xr.Dataset, issue_time: TimeLike | None = None) -> xr.Dataset:
    """`cooling` in kelvin per 15 minutes along the cloud's motion, and `new_convection`.

    Cooling is negative. A top is marked only if it is 8 K colder than anything within a pixel of
    where it came from, so that an error of the flow at a cloud's edge doesn't pass for growth.
    """
    import torch.nn.functional as F

    from nowcast.motion.advection import warp

    seen = until(as_case(case), issue_time)
    if kind_of(seen) != "satellite":
        raise InputError("Cooling tops need a satellite case.")
    scene = _scene(seen)
    history = scene.history
    if history.step_minutes > 1.05 * COOLING_STEP_LIMIT_MINUTES:
        raise InputError(
            f"Cooling tops need a step of {COOLING_STEP_LIMIT_MINUTES} minutes or less; "
            f"this case's is {history.step_minutes:g}."
        )
    apart_minutes = (history.ages[:-1] - history.ages[-1]) * history.step_minutes
    index = int(np.abs(apart_minutes - 15).argmin())
    shift = scene.flow * float(apart_minutes[index] / history.step_minutes)
    before = warp(scene.padded(index), shift, "border")
    origin, coldest = (
        scene.crop(image)[0, 0].cpu().numpy() for image in (before, -F.max_pool2d(-before, 3, 1, 1))
    )
    now, per_quarter_hour = history.scans[-1], 15 / max(float(apart_minutes[index]), 15)
    growing = (now - coldest) * per_quarter_hour <= _STRONG_COOLING_K
    variables = {
        "cooling": (
            ("y", "x"),
            (now - origin) * 15 / apart_minutes[index],
            {"units": "K / 15 min"},
        ),
        "new_convection": (("y", "x"), growing & (now < _FREEZING_K) & (coldest > _ANVIL_K)),
    }
    return xr.Dataset(variables, seen.isel(time=-1).coords)
