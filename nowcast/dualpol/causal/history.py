"""The scans up to an issue time, in the frame that moves with the echo."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr

from nowcast.case import TimeLike, read_frames, until
from nowcast.dualpol.moments import as_radar_case, heights_km, polarimetric_variables, read_moments
from nowcast.errors import InputError
from nowcast.forecasting.history import current_step_minutes
from nowcast.geo.grid import Grid
from nowcast.verification.schedule import matching_scans

if TYPE_CHECKING:
    from nowcast.dualpol.alignment import Motion

LAGS = 3
STEPS = 10
FEWEST_SCANS = LAGS + 1
MOST_PIXELS = 1024 * 1024
_PAPER_HEIGHTS_KM = (1, 3, 7)
_CLASS_DB, _FEWEST_IN_CLASS = 2.0, 5
# Beyond these, a departure from what ZH implies is clutter or a bad fit, not weather.
_LARGEST_ANOMALY = 4.0


@dataclass(frozen=True)
class Node:
    variable: str  # ZH, ZDR or KDP
    height_km: float


@dataclass(frozen=True)
class History:
    """`values` is (step, node, y, x), oldest first, NaN where nothing was observed.

    The first nodes are ZH at each height. ZDR and KDP are departures from what ZH implies.
    """

    values: np.ndarray
    nodes: tuple[Node, ...]
    levels: tuple[int, ...]  # in the case
    motion: "Motion"
    issue_time: np.datetime64
    step_minutes: float
    pixel_km: float

    @property
    def zh(self) -> np.ndarray:
        return self.values[:, : len(self.levels)]

    @property
    def heights_km(self) -> list[float]:
        return [node.height_km for node in self.nodes[: len(self.levels)]]

    @property
    def valid_times(self) -> np.ndarray:
        step = np.timedelta64(round(self.step_minutes * 60), "s")
        return self.issue_time + step * np.arange(1, STEPS + 1)

    def zh_alone(self) -> "History":
        return replace(self, values=self.zh, nodes=self.nodes[: len(self.levels)])


def history_of(case: xr.Dataset, issue_time: TimeLike | None = None) -> History:
    """Ten steps up to the issue time, at the levels nearest to 1, 3 and 7 km."""
    from nowcast.dualpol.alignment import Motion

    case = as_radar_case(case)
    past = until(case, issue_time)
    grid, times = Grid.of(case), past["time"].values
    if np.prod(grid.shape) > MOST_PIXELS:
        raise InputError("The causal nowcast takes up to 1024 x 1024 pixels; crop the case.")
    step = current_step_minutes(past) if len(times) > 1 else 1.0
    ages = np.arange(STEPS - 1, -1, -1)
    scans = matching_scans(times, times[-1] - ages * np.timedelta64(round(step * 60), "s"), step)
    present = scans >= 0
    present[present] = np.isfinite(read_frames(past, scans[present])).any(axis=(1, 2))
    if not present[-1]:
        raise InputError("The scan at the issue time holds no data; choose another.")
    if not (np.convolve(present, np.ones(FEWEST_SCANS), "valid") == FEWEST_SCANS).any():
        raise InputError(
            f"The causal nowcast needs {FEWEST_SCANS} scans in a row among the {STEPS} up to the "
            "issue time; choose a later time or a longer case."
        )
    heights = heights_km(case)
    levels = sorted({int(np.abs(heights - wanted).argmin()) for wanted in _PAPER_HEIGHTS_KM})
    seen = read_moments(past, scans[present].tolist(), levels)
    motion = Motion.of(np.fmax.reduce(seen.zh, axis=1), ages[present].tolist())
    fields = {"ZH": seen.zh} | {
        name: departures(seen.zh, getattr(seen, name.lower()))
        for name in polarimetric_variables(case)
    }
    values = np.full((STEPS, len(fields) * len(levels), *grid.shape), np.nan, np.float32)
    for scan, slot in enumerate(np.flatnonzero(present)):
        state = np.concatenate([field[scan] for field in fields.values()])
        values[slot] = motion.carried(state, int(ages[slot]))
    nodes = tuple(Node(name, float(heights[level])) for name in fields for level in levels)
    return History(values, nodes, tuple(levels), motion, times[-1], step, grid.pixel_km)


def departures(zh: np.ndarray, field: np.ndarray) -> np.ndarray:
    """A field (scan, level, y, x) less its mean at the same ZH and level; zero where missing.

    That mean is what ZH alone implies. It is the case's own, as ice aloft follows no rain law.
    """
    result = np.zeros_like(field)
    for level in range(zh.shape[1]):
        known = (zh[:, level] > 0) & np.isfinite(field[:, level])
        echo, values = zh[:, level][known], field[:, level][known]
        classes = (echo / _CLASS_DB).astype(int)
        counts = np.bincount(classes)
        if (used := counts >= _FEWEST_IN_CLASS).any():
            knots, means = (np.bincount(classes, v)[used] / counts[used] for v in (echo, values))
            result[:, level][known] = values - np.interp(echo, knots, means)
    return result.clip(-_LARGEST_ANOMALY, _LARGEST_ANOMALY)
