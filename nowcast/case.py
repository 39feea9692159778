"""What a case is, checked once on the way in.

A case is a CF `xarray.Dataset` over `time` (UTC, increasing), `y` (decreasing) and `x`, in metres
on square pixels, with a scalar coordinate `crs` when its place is known. It holds real scans only:
a gap stays a gap. No echo is 0 dBZ and no data is NaN.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.caching import digest
from nowcast.errors import InputError

Kind = Literal["radar", "satellite"]
TimeLike = str | datetime | np.datetime64

REFLECTIVITY = "DBZH"
TEMPERATURE = "brightness_temperature"
POLARIMETRIC = ("ZDR", "KDP", "RHOHV")
VARIABLES = {
    REFLECTIVITY: {"units": "dBZ", "long_name": "reflectivity"},
    "ZDR": {"units": "dB", "long_name": "differential reflectivity"},
    "KDP": {"units": "degrees km-1", "long_name": "specific differential phase"},
    "RHOHV": {"units": "1", "long_name": "co-polar correlation"},
    "lowest_reflectivity": {"units": "dBZ", "long_name": "lowest-tilt reflectivity"},
    "composite_reflectivity": {"units": "dBZ", "long_name": "composite reflectivity"},
    "VRADH": {"units": "m s-1", "long_name": "lowest-tilt radial velocity"},
    "echo_top": {"units": "km", "long_name": "echo top"},
    "VIL": {"units": "kg m-2", "long_name": "vertically integrated liquid"},
    "rain_rate": {"units": "mm h-1", "long_name": "rain rate"},
    TEMPERATURE: {"units": "K", "long_name": "brightness temperature"},
}
MINUTE = np.timedelta64(60, "s")

# Echo this widespread can't vanish within this time, so a blank scan after it is an outage.
_OUTAGE_DBZ, _OUTAGE_SHARE, _OUTAGE_MINUTES = 15.0, 0.01, 30.0


def check_case(dataset: xr.Dataset) -> xr.Dataset:
    """The dataset in a case's form, or an `InputError`. Lazy arrays stay lazy."""
    _check_layout(dataset)
    case = _in_order(dataset).transpose(..., "time", "height", "y", "x", missing_dims="ignore")
    for name in map(str, case.data_vars):
        if name in VARIABLES:
            case[name] = _normalised(case[name], name)
        if "crs" in case.coords and "x" in case[name].dims:
            case[name] = case[name].assign_attrs(grid_mapping="crs")
    for name in POLARIMETRIC:
        if name in case and REFLECTIVITY in case:
            case[name] = case[name].where(case[REFLECTIVITY] > 0)
    return case.assign_attrs(Conventions="CF-1.8")


def as_case(dataset: xr.Dataset) -> xr.Dataset:
    """For public functions: a case as it is, without a copy, and any other dataset checked."""
    if not isinstance(dataset, xr.Dataset):
        raise InputError("This needs a case; open the files with nowcast.open_case first.")
    _check_layout(dataset)
    name = main_variable(dataset)
    field, axes = dataset[name], (dataset["time"].values, -dataset["y"].values, dataset["x"].values)
    tidy = (
        field.attrs.get("long_name") == VARIABLES[name]["long_name"]
        and (field.dims[0], *field.dims[-2:]) == ("time", "y", "x")
        and all((axis[1:] > axis[:-1]).all() for axis in axes)
        and "crs" not in dataset.data_vars
    )
    return dataset if tidy else check_case(dataset)


def _check_layout(dataset: xr.Dataset) -> None:
    field = dataset[main_variable(dataset)]
    if set(field.dims) - {"height"} != {"time", "y", "x"} or not {"x", "y"} <= set(field.coords):
        found = ", ".join(map(str, field.dims)) or "nothing"
        raise InputError(f"{field.name} must lie on time, y and x coordinates, not on {found}.")
    if dataset.sizes["time"] == 0:
        raise InputError("The case holds no scans.")
    if dataset["time"].dtype.kind != "M" or np.isnat(dataset["time"].values).any():
        raise InputError("The case's times are missing or are not dates.")
    if min(dataset.sizes["y"], dataset.sizes["x"]) < 2:
        raise InputError("The grid must be at least 2 pixels each way.")
    spacing = np.abs(np.concatenate([np.diff(dataset[axis].values) for axis in "xy"]))
    if not (spacing.min() > 0 and spacing.max() < 1.02 * spacing.min()):
        raise InputError("The grid's pixels must be square and evenly spaced.")


def _in_order(dataset: xr.Dataset) -> xr.Dataset:
    times = dataset["time"].values.astype("datetime64[ns]")
    case = dataset.assign_coords(time=("time", times, {"standard_name": "time"}))
    first_of_each = np.unique(times, return_index=True)[1]
    if not np.array_equal(first_of_each, np.arange(len(times))):
        case = case.isel(time=first_of_each)
    if repeats := len(times) - len(first_of_each):
        case = with_assumptions(case, f"{repeats} scan(s) that repeat a time were dropped.")
    for axis, direction in (("x", 1), ("y", -1)):
        if (case[axis].values[1] - case[axis].values[0]) * direction < 0:
            case = case.isel({axis: slice(None, None, -1)})
        described = {"units": "m", "standard_name": f"projection_{axis}_coordinate"}
        case = case.assign_coords({axis: (axis, case[axis].values.astype(float), described)})
    if "height" in case.dims and not case.indexes["height"].is_monotonic_increasing:
        case = case.sortby("height")
    return case.set_coords("crs") if "crs" in case.data_vars else case


def _normalised(field: xr.DataArray, name: str) -> xr.DataArray:
    values = field.astype(np.float32, copy=False)
    if VARIABLES[name]["units"] == "dBZ":
        values = values.clip(min=0)
    values = values.where(values < np.inf).assign_attrs(field.attrs | VARIABLES[name])
    return values.drop_encoding()


def main_variable(case: xr.Dataset) -> str:
    for name in (REFLECTIVITY, TEMPERATURE):
        if name in case.data_vars:
            return name
    found = ", ".join(map(str, case.data_vars)) or "no variables"
    raise InputError(f"A case needs {REFLECTIVITY} or {TEMPERATURE}; this one has {found}.")


def kind_of(case: xr.Dataset) -> Kind:
    return "radar" if main_variable(case) == REFLECTIVITY else "satellite"


def is_simulated(case: xr.Dataset) -> bool:
    return bool(int(case.attrs.get("simulated", 0)))


def has_real_times(case: xr.Dataset) -> bool:
    """False where the dates are placeholders and only their differences mean anything."""
    nominal = int(case.attrs.get("time_is_nominal", 0))
    return bool(int(case.attrs.get("time_is_real", 1))) and not nominal


def event_of(case: xr.Dataset) -> str | None:
    """The weather event that the case belongs to: as it says, or else its day and its grid."""
    if "event_group" in case.attrs:
        return str(case.attrs["event_group"])
    if not has_real_times(case):
        return None
    day = np.datetime_as_string(case["time"].values[0], "D")
    return f"{day} on grid {digest(case['y'].values, case['x'].values)[:6]}"


def assumptions(case: xr.Dataset) -> list[str]:
    """What was assumed, converted or filled in to make this case, a sentence each."""
    return str(case.attrs.get("assumptions", "")).splitlines()


def with_assumptions(case: xr.Dataset, *sentences: str) -> xr.Dataset:
    return case.assign_attrs(assumptions="\n".join(dict.fromkeys([*assumptions(case), *sentences])))


def step_minutes(case: xr.Dataset) -> float | None:
    """The usual time between scans; None for a single scan."""
    intervals = np.sort(np.diff(case["time"].values) / MINUTE)
    if not intervals.size:
        return None
    # The lower median is one step even where half of the intervals span a missing scan.
    usual = intervals[(len(intervals) - 1) // 2]
    return round(float(intervals[np.abs(intervals / usual - 1) < 0.25].mean()) * 60) / 60 or 1 / 60


def gaps(case: xr.Dataset) -> list[tuple[np.datetime64, np.datetime64]]:
    """The scans on either side of each stretch of missing ones."""
    times, step = case["time"].values, step_minutes(case) or np.inf
    return [(times[i], times[i + 1]) for i in np.flatnonzero(np.diff(times) / MINUTE > 1.5 * step)]


def as_utc(time: TimeLike) -> np.datetime64:
    """A time without a zone is UTC."""
    try:
        stamp = pd.to_datetime(time, utc=True, format="ISO8601")
    except (ValueError, TypeError) as error:
        raise InputError(f"'{time}' is not a time; write it as 2016-07-11T21:30.") from error
    if stamp is pd.NaT:
        raise InputError("The time is empty; write it as 2016-07-11T21:30.")
    return stamp.tz_localize(None).as_unit("ns").to_datetime64()


def until(case: xr.Dataset, issue_time: TimeLike | None) -> xr.Dataset:
    """The scans that a forecast issued at this time may see. None is the last scan's time."""
    if issue_time is None:
        return case
    times = case["time"].values
    count = int(np.searchsorted(times, as_utc(issue_time), side="right"))
    if count == 0:
        first = np.datetime_as_string(times[0], "s")
        raise InputError(f"The issue time lies before the case's first scan, {first} UTC.")
    return case.isel(time=slice(count))


def read_frames(case: xr.Dataset, indices: Iterable[int] | None = None) -> np.ndarray:
    """The main field at these scans, float32 (time, y, x): the column maximum if it has heights.

    Only these scans are loaded. An outage comes back as no data. The array is the caller's own.
    """
    count = case.sizes["time"]
    chosen = list(range(count)) if indices is None else [int(i) % count for i in indices]
    frames = _stored_frames(case, chosen)
    if kind_of(case) == "radar" and "issue_time" not in case.coords:
        for index, frame in zip(chosen, frames, strict=True):
            if not (frame > 0).any() and _follows_wide_echo(case, index):
                frame[:] = np.nan
    return frames


def _stored_frames(case: xr.Dataset, indices: Sequence[int]) -> np.ndarray:
    in_a_row = len(indices) and list(indices) == list(range(indices[0], indices[-1] + 1))
    # A slice is a view, which saves a large grid one copy.
    chosen = {"time": slice(indices[0], indices[-1] + 1) if in_a_row else np.asarray(indices, int)}
    name = "composite_reflectivity" if "composite_reflectivity" in case else main_variable(case)
    values = np.asarray(case[name].variable.isel(chosen).values, np.float32)
    frames = np.fmax.reduce(values, axis=1) if values.ndim == 4 else values
    return np.maximum(frames, 0, order="C")


def _follows_wide_echo(case: xr.Dataset, index: int) -> bool:
    """Looks only back in time, so that the answer is the same live as in review."""
    times = case["time"].values
    for earlier in range(index - 1, -1, -1):
        if (times[index] - times[earlier]) / MINUTE > _OUTAGE_MINUTES:
            break
        frame = _stored_frames(case, [earlier])
        if (frame > 0).any():
            return bool((frame >= _OUTAGE_DBZ).sum() >= _OUTAGE_SHARE * np.isfinite(frame).sum())
    return False


def fingerprint(case: xr.Dataset) -> str:
    """Identifies a case by its times, grid and values. A lazy case is sampled at three scans."""
    field = case[main_variable(case)]
    if field.chunks:
        field = field.isel(time=[0, case.sizes["time"] // 2, -1])
    return digest(case["time"].values, case["y"].values, case["x"].values, field.values)
