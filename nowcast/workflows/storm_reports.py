"""Reports of wind, hail and rain from the ground: reading them, and keeping them as JSON.

Reports are a table of `COLUMNS`, in time order: `time` is UTC, `x` and `y` are the case's metres,
`kind` is one of `KINDS`, and the rest is the reporter's own text.
"""

import os
import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.case import MINUTE
from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.io.cells import parse_numbers, parse_times
from nowcast.io.places import PLACE_COLUMNS, placed
from nowcast.io.tables import Column, read_table

COLUMNS = ("time", "kind", "x", "y", "size", "place", "remark")
KINDS = {
    "tornado": r"tornad|spout|龙卷",
    "hail": r"hail|雹",
    "wind": r"wi?nd|gust|burst|风",
    "rain": r"rain|precip|flood|雨|降水|洪",
    "other": "",
}
MAX_REPORTS = 5000
_MARGIN = 30 * MINUTE  # reports this long before the first scan or after the last still belong
_WANTED = (
    Column(
        "time",
        ("time_utc", "datetime", "timestamp", "time_event", "valid_time", "valid", "时间"),
        "text",
        required=False,
    ),
    Column("date", ("日期",), "text", required=False),
    Column("kind", ("type", "event_type", "type_event", "typetext", "event", "类型"), "text"),
    *PLACE_COLUMNS,
    Column("size", ("magnitude", "mag", "value", "amount", "量级", "强度"), "text", required=False),
    Column("unit", ("units", "单位"), "text", required=False),
    Column("place", ("location", "city", "town", "station", "地点"), "text", required=False),
    Column("remark", ("remarks", "comment", "comments", "notes", "备注"), "text", required=False),
)
_BRACKETED = re.compile(r"[(\[（](.*?)[)\]）]")


def read_reports(source: str | os.PathLike[str] | bytes, case: xr.Dataset) -> pd.DataFrame:
    """The reports of a CSV file that fall on the case; `attrs["left_out"]` counts the others."""
    table, grid = read_table(source, _WANTED), Grid.of(case)
    table = placed(table, grid, "reports").assign(time=_times(table), size=_sizes(table))
    row, column = np.rint(grid.to_pixel(table["x"], table["y"]))
    inside = (row >= 0) & (row < grid.shape[0]) & (column >= 0) & (column < grid.shape[1])
    if not inside.any():
        raise InputError("No report lies on the case's map; check that lon and lat aren't swapped.")
    first, last = case["time"].values[[0, -1]]
    kept = table[inside & table["time"].between(first - _MARGIN, last + _MARGIN)]
    if kept.empty:
        start, end = np.datetime_as_string([first, last], "m")
        raise InputError(f"No report on the map falls in the case's time, {start} to {end} UTC.")
    if len(kept) > MAX_REPORTS:
        raise InputError(f"A case takes up to {MAX_REPORTS} reports, and these are {len(kept)}.")
    reports = _with_kinds(kept.reindex(columns=list(COLUMNS), fill_value="")).drop_duplicates()
    reports = reports.round({"x": 0, "y": 0}).sort_values(list(COLUMNS), ignore_index=True)
    reports.attrs = {"left_out": len(table) - len(kept)}
    return reports


def _times(table: pd.DataFrame) -> pd.Series:
    """From one column, or from a date beside a time of day."""
    names = [name for name in ("date", "time") if name in table]
    if not names:
        raise InputError("The reports need a column called 'time', as in 2016-07-11T21:30.")
    text = table[names[-1]]
    if len(names) == 2:
        text = text.mask(text.str.fullmatch(r"\d\d?:\d\d.*|\d{4}"), table["date"] + " " + text)
    times, header = parse_times(text.rename("time")), table.attrs["headers"][names[-1]]
    if (undated := times.notna() & text.str.fullmatch(r"[\d./-]{1,10}")).any():
        line = undated.idxmax()
        raise InputError(f"'{text[line]}' in line {line} needs both a date and a time of day.")
    zone = _bracketed(header)
    is_local = re.search(r"(?i:local)|北京|当地|[+-]\d|\b(?!GMT|UT\b)[A-Z]{1,3}T\b", zone)
    if is_local and not text[times.notna()].str.contains(r":\d\d ?(?:Z|[+-]\d[\d:]*)$").all():
        raise InputError(
            f"The column '{header}' is not in UTC; convert it, or end each time in its offset, "
            "as in 2016-07-11T23:30+02:00."
        )
    return times


def _sizes(table: pd.DataFrame) -> pd.Series | str:
    """A number with its unit, from a column or the header; or words, such as "golf ball"."""
    if "size" not in table:
        return ""
    try:
        numbers = parse_numbers(table["size"]).dropna()
    except InputError:
        numbers = pd.Series(dtype=float)
    sizes = numbers.map("{:g}".format) if len(numbers) else table["size"]
    sizes = sizes.reindex(table.index, fill_value="")
    units = table["unit"] if "unit" in table else _bracketed(table.attrs["headers"]["size"])
    return sizes.mask(sizes.str.fullmatch(r"[\d.,]+"), sizes + " " + units).str.strip()


def _bracketed(header: str) -> str:
    found = _BRACKETED.search(header)
    return found[1].strip() if found else ""


def _with_kinds(reports: pd.DataFrame) -> pd.DataFrame:
    """A kind that isn't known keeps its name, at the head of the remark."""
    said = reports["kind"]
    kinds = said.map(lambda text: next(k for k, w in KINDS.items() if re.search(w, text, re.I)))
    renamed = (kinds == "other") & (said.str.casefold() != "other")
    named = (said + ": " + reports["remark"]).str.strip(": ")
    return reports.assign(kind=kinds, remark=reports["remark"].mask(renamed, named))


def reports_as_json(reports: pd.DataFrame) -> list[dict[str, Any]]:
    times = np.datetime_as_string(reports["time"].to_numpy(), "s")
    return reports[list(COLUMNS)].assign(time=times).to_dict("records")


def reports_from_json(rows: Sequence[Mapping[str, Any]] = ()) -> pd.DataFrame:
    """The table that `reports_as_json` was given; without rows, an empty one."""
    types = dict.fromkeys(COLUMNS, "str") | {"time": "datetime64[ns]", "x": "float", "y": "float"}
    try:
        reports = pd.DataFrame([[row[name] for name in COLUMNS] for row in rows], columns=COLUMNS)
        reports = reports.astype(types)
    except (KeyError, TypeError, ValueError) as error:
        raise InputError("The storm reports are damaged; load their CSV again.") from error
    sound = reports["kind"].isin(KINDS).all() and reports.notna().all(axis=None)
    if not sound or len(reports) > MAX_REPORTS:
        raise InputError("The storm reports are damaged; load their CSV again.")
    return reports
