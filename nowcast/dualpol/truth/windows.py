"""Windows of real reflectivity to lay drop records over."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import xarray as xr

from nowcast.case import MINUTE, read_frames, step_minutes
from nowcast.dualpol.estimators.inputs import OLDEST_MINUTES, SCANS
from nowcast.dualpol.truth.overlay import PIXEL_KM, Window
from nowcast.geo.grid import Grid
from nowcast.io.folders import CaseEntry, case_entries
from nowcast.io.opening import open_case

SIDE = 128
_STRONG_DBZ = 40


def read_windows(folder: Path, split: str, each: int) -> list[Window]:
    """Up to `each` windows around strong echo from every numeric 1 km case of the split."""
    rng = np.random.default_rng(0)
    entries = [entry for entry in case_entries(folder, split) if not entry.picture_derived]
    return [w for entry in entries for w in _windows(open_case(entry.path), entry, each, rng)]


def _windows(
    case: xr.Dataset, entry: CaseEntry, count: int, rng: np.random.Generator
) -> Iterator[Window]:
    grid, step = Grid.of(case), step_minutes(case)
    if step is None or abs(grid.pixel_km / PIXEL_KM - 1) > 0.2 or min(grid.shape) < SIDE:
        return
    frames, times = read_frames(case), case["time"].values
    stride = max(int(5 // step), 1)
    first = stride * (SCANS - 1)
    strong = np.argwhere(frames[first:] >= _STRONG_DBZ)
    classes = np.unique(frames[frames >= 25][::7])
    for scan, *centre in rng.permutation(strong)[: min(count, len(strong) // 100)]:
        scans = scan + stride * np.arange(SCANS)
        ages = (times[scans[-1]] - times[scans]) / MINUTE
        top, left = np.clip(np.subtract(centre, SIDE // 2), 0, np.subtract(grid.shape, SIDE))
        zh = frames[scans, top : top + SIDE, left : left + SIDE]
        # Coarse classes make plateaus, whose noise a network could average away too easily.
        dither = np.median(np.diff(classes)) * (rng.random(zh.shape) - 0.5)
        if ages[0] <= OLDEST_MINUTES:
            yield Window(np.where(zh > 2, zh + dither, zh).astype(np.float32), ages, entry.event)
