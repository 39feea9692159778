"""What happened after an issue time, read once and shared by every model."""

from dataclasses import dataclass

import numpy as np
import xarray as xr

from nowcast.caching import kept_property
from nowcast.case import Kind, kind_of, read_frames
from nowcast.geo.grid import Grid
from nowcast.verification.area import Area, area_mask
from nowcast.verification.contingency import exceeds
from nowcast.verification.schedule import matching_scans, scoring_step_minutes
from nowcast.verification.spatial import power_spectrum


@dataclass(frozen=True, eq=False)
class Rules:
    """How one case is scored. `box` crops the grid to the area; `outside` is within the crop."""

    kind: Kind
    thresholds: tuple[float, ...]
    step_minutes: float
    steps: int
    pixel_km: float
    box: tuple[slice, slice]
    outside: np.ndarray
    by_scale: bool

    @classmethod
    def of(
        cls,
        case: xr.Dataset,
        thresholds: tuple[float, ...],
        steps: int,
        area: Area | None = None,
        by_scale: bool = True,
    ) -> "Rules":
        grid = Grid.of(case)
        inside = np.ones(grid.shape, bool) if area is None else area_mask(grid, area)
        rows, columns = (np.flatnonzero(inside.any(axis)) for axis in (1, 0))
        box = slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
        kind, step = kind_of(case), scoring_step_minutes(case)
        return cls(kind, thresholds, step, steps, grid.pixel_km, box, ~inside[box], by_scale)

    @property
    def leads_minutes(self) -> np.ndarray:
        return np.arange(1, self.steps + 1) * self.step_minutes

    @property
    def scale_steps(self) -> list[int]:
        """The early, middle and last step, from 0, at which skill by scale is measured."""
        return sorted({max(0, round(share * self.steps) - 1) for share in (0.3, 0.6, 1)})


class Scan:
    """One observed frame, NaN wherever it is not scored."""

    def __init__(self, time: np.datetime64, values: np.ndarray, rules: Rules) -> None:
        self.time, self.values = time, values
        self.scored = ~np.isnan(values)
        self.pixels = int(np.count_nonzero(self.scored))
        self.events = [exceeds(values, threshold, rules.kind) for threshold in rules.thresholds]

    @kept_property
    def power(self) -> np.ndarray:
        return power_spectrum(self.values)


def truth_after(case: xr.Dataset, issue_time: np.datetime64, rules: Rules) -> dict[int, Scan]:
    """The scan at each step (from 0) that has one. Empty if the issue scan itself is an outage.

    Radar is scored wherever it was observed. Cloud has no neutral value to forecast where the issue
    scan had no data, so those pixels are left out.
    """
    times = case["time"].values
    offsets = np.rint(rules.leads_minutes * 60).astype("timedelta64[s]")
    scans = matching_scans(times, issue_time + offsets, rules.step_minutes)
    steps = np.flatnonzero(scans >= 0)
    issued, *frames = read_frames(case, [int(np.searchsorted(times, issue_time)), *scans[steps]])
    unseen = np.isnan(issued)
    if unseen.all():
        return {}
    left_out = rules.outside | unseen[rules.box] if rules.kind == "satellite" else rules.outside
    truth = {}
    for step, frame in zip(steps, frames, strict=True):
        values = frame[rules.box]
        values[left_out] = np.nan
        truth[int(step)] = Scan(times[scans[step]], values, rules)
    return {step: scan for step, scan in truth.items() if scan.pixels}
