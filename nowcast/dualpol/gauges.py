"""A user's rain gauges, and the scans and pixels that go with each reading."""

import os
import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.case import MINUTE, step_minutes
from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.io.places import PLACE_COLUMNS, placed
from nowcast.io.tables import Column, read_table

_RAIN_WORDS = (
    "rain",
    "rainfall",
    "precipitation",
    "precip",
    "amount",
    "accumulation",
    "雨量",
    "降水量",
)
_RATE_WORDS = ("rain_rate", "rainfall_rate", "precipitation_rate", "rate", "intensity", "雨强")
_HEADERS = [f"{w}{unit}" for unit in ("_mm_h", "_mm", "") for w in (*_RAIN_WORDS, *_RATE_WORDS)]
_COLUMNS = (
    Column("time", ("time_utc", "datetime", "timestamp", "valid_time", "date", "时间"), "time"),
    Column("rain", (*_HEADERS, "mm/h", "mm")),
    *PLACE_COLUMNS,
    Column("minutes", ("period_minutes", "duration_minutes"), required=False),
)
_SINGLE_SCAN_MINUTES = 6.0
_LEAST_COVERED = 2 / 3  # of the scans that a period should hold


@dataclass(frozen=True)
class Readings:
    """`table` has time, x, y, row, column, gauge (mm/h), and the scans `first` to `last`."""

    table: pd.DataFrame
    left_out: int


def read_gauges(source: str | os.PathLike[str] | bytes, case: xr.Dataset) -> Readings:
    """Rates in mm/h at a time, or totals in mm over the period that ends at that time."""
    table = read_table(source, _COLUMNS)
    given, grid = len(table), Grid.of(case)
    is_rate = _is_rate(table.attrs["headers"]["rain"])
    table = placed(table, grid, "gauges").dropna(subset=["time", "x", "y"])
    if table["rain"].isna().all():
        raise InputError("No row of the gauges has all of a time, a place and a rain value.")
    table = table.drop_duplicates(["time", "x", "y", "rain"])
    minutes = pd.Series(0.0, table.index) if is_rate else _periods(table)
    row, column = np.rint(grid.to_pixel(table["x"], table["y"]))
    inside = (row >= 0) & (row < grid.shape[0]) & (column >= 0) & (column < grid.shape[1])
    if not inside.any():
        raise InputError("No gauge lies on the case's grid; check that lon and lat aren't swapped.")
    first, last = _scans(case, table["time"].to_numpy(), minutes.to_numpy())
    gauge = table["rain"] if is_rate else table["rain"] * 60 / minutes
    table = table[["time", "x", "y"]].assign(
        gauge=gauge, row=row, column=column, first=first, last=last
    )
    # Loggers write -999 and the like for a missing reading.
    table = table[inside & (first <= last) & gauge.between(0, 999, "left")]
    if table.empty:
        start, end = np.datetime_as_string(case["time"].values[[0, -1]], "m")
        raise InputError(f"No gauge reading is covered by the case's scans, {start} to {end} UTC.")
    return Readings(table.astype({"row": int, "column": int}), given - len(table))


def _is_rate(header: str) -> bool:
    text = re.sub(r"[\s_^]", "", header.casefold())
    if re.search(r"mm(/|per)?h(r|our)?(-1|⁻¹)?[)\]）]?$", text):
        return True
    if re.search(r"mm[)\]）]?$", text) and not re.search("rate|intensity", text):
        return False
    if text in (word.replace("_", "") for word in _RATE_WORDS):
        return True
    raise InputError(
        f"The unit of the column '{header}' is unclear; call it 'rain (mm/h)' for rates or "
        "'rain (mm)' for totals."
    )


def _periods(table: pd.DataFrame) -> pd.Series:
    """Minutes, as stated or else the shortest time between a gauge's readings."""
    if "minutes" in table:
        return table["minutes"].where(table["minutes"] > 0)
    gauges = [table["x"], table["y"]]
    since_last = table["time"].sort_values().groupby(gauges).diff() / pd.Timedelta(minutes=1)
    minutes = since_last.where(since_last > 0).groupby(gauges).transform("min")
    if minutes.isna().all():
        raise InputError("Totals in mm need their period; add a column called 'minutes'.")
    return minutes.reindex(table.index)


def _scans(case: xr.Dataset, ends: np.ndarray, minutes: np.ndarray) -> tuple[np.ndarray, ...]:
    """The first and last scan of each period; the last is before the first if they are too few."""
    times = case["time"].values
    step = step_minutes(case) or _SINGLE_SCAN_MINUTES
    clock, end = (times - times[0]) / MINUTE, (ends - times[0]) / MINUTE
    middle, reach = end - minutes / 2, np.maximum(minutes, step) / 2
    first, after = (np.searchsorted(clock, middle + side * reach, "right") for side in (-1, 1))
    covered = after - first >= np.maximum(_LEAST_COVERED * minutes / step, 1)
    return first, np.where(covered, after, first) - 1
