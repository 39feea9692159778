"""Arrival errors on real lines: python benchmarks/squall_arrivals.py $DATA --split test

Every hour of a numeric case that has a line and another hour of scans gives one outlook. The truth
is the same line followed through the later scans. Places under the line at the issue time, or
outside coverage, are not counted. Cities are few, so a lattice of places 20 km apart stands beside.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.case import MINUTE, read_frames
from nowcast.geo.outlines import cities
from nowcast.io.folders import case_entries
from nowcast.io.opening import open_case
from nowcast.squall.ahead import LEAD_MINUTES, LISTED_CHANCE, follow_lines, look_ahead
from nowcast.squall.detect import Survey, survey_lines

LEAST_SCANS = 6
LATTICE_PIXELS = 8


def issue_indices(survey: Survey) -> Iterator[int]:
    times, last = survey.timeline["time"].values, None
    for index in np.flatnonzero(survey.timeline["line_count"].values):
        is_due = last is None or times[index] - last >= LEAD_MINUTES * MINUTE
        if (
            is_due
            and index >= LEAST_SCANS - 1
            and times[-1] - times[index] >= LEAD_MINUTES * MINUTE
        ):
            last = times[index]
            yield int(index)


def outcomes(case: xr.Dataset, survey: Survey, index: int) -> pd.DataFrame:
    """A row for each place: what was forecast, and the lead at which the line came, if it did."""
    times, grid = case["time"].values, survey.analysis.grid
    outlook, leads = look_ahead(case, times[index]), (times - times[index]) / MINUTE
    later = np.flatnonzero((leads > 0) & (leads <= LEAD_MINUTES + 1))
    verdict, _, swept = follow_lines(
        survey.until(times[index]), times[later], read_frames(case, later)
    )
    middles = (leads[later] + leads[later - 1]) / 2
    maps = {str(name): values.values for name, values in outlook.swept.items()}
    maps["came_minutes"] = np.where(swept.any(0), middles[swept.argmax(0)], np.nan)
    maps["is_seen"] = np.isfinite(survey.analysis.resample(read_frames(case, [index])[0]))
    towns = cities(grid, 2000)
    at_towns = np.round(grid.to_pixel([t.x for t in towns], [t.y for t in towns])).astype(int)
    at_lattice = np.indices(grid.shape)[:, ::LATTICE_PIXELS, ::LATTICE_PIXELS].reshape(2, -1)
    pixels = np.hstack([at_towns, at_lattice]).clip(0, np.array(grid.shape)[:, None] - 1)
    table = pd.DataFrame({name: values[tuple(pixels)] for name, values in maps.items()})
    table["kind"] = np.where(table.index < len(towns), "cities", "lattice")
    print(
        f"  {case.attrs['title']} scan {index}: chance {outlook.timeline['chance'].values[-1]:.2f} "
        f"of a line at the last lead; there was {'one' if verdict[-1] else 'none'}",
        flush=True,
    )
    return table.query("is_seen and not is_there")


def summary(table: pd.DataFrame) -> dict[str, float]:
    listed, came = table["chance"] >= LISTED_CHANCE, table["came_minutes"].notna()
    hits = table[listed & came]
    error = hits["likely_minutes"] - hits["came_minutes"]
    within = hits["came_minutes"].between(hits["earliest_minutes"], hits["latest_minutes"])
    return {
        "listed and reached": len(hits),
        "missed": (came & ~listed).sum(),
        "wrongly listed": (listed & ~came).sum(),
        "mean absolute error, min": error.abs().mean(),
        "bias (late is +), min": error.mean(),
        "within the window": within.mean(),
        "median window, min": (hits["latest_minutes"] - hits["earliest_minutes"]).median(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cases/radar")
    parser.add_argument("--split", default="validation")
    arguments, tables = parser.parse_args(), []
    for entry in case_entries(arguments.data / "cases/radar", arguments.split):
        if not entry.picture_derived:
            case = open_case(entry.path)
            survey = survey_lines(case)
            tables += [outcomes(case, survey, index) for index in issue_indices(survey)]
    print(f"{len(tables)} outlooks")
    places = pd.concat(tables)
    print(pd.DataFrame({kind: summary(rows) for kind, rows in places.groupby("kind")}).round(2))


if __name__ == "__main__":
    main()
