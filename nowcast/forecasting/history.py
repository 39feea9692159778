"""Fitting a case to a model in time: which scans a forecast reads, and at what step."""

import math
from dataclasses import dataclass

import numpy as np
import xarray as xr

from nowcast.caching import digest, kept_property
from nowcast.case import MINUTE, Kind, kind_of, read_frames, step_minutes
from nowcast.errors import InputError
from nowcast.forecasting.tasks import TASKS, Scaling, scaling_of
from nowcast.geo.grid import Grid

ON_TIME_STEPS = 0.2  # a scan this near its place in the sequence is used as it is
_STEP_SCANS = 10


@dataclass(frozen=True, eq=False)
class History:
    """Real scans, oldest first, for a model that wants `slots` frames `step_minutes` apart."""

    scans: np.ndarray
    ages: np.ndarray  # in steps before the issue time
    slots: int
    step_minutes: float
    pixel_km: float
    kind: Kind
    scaling: Scaling

    @kept_property
    def scan_keys(self) -> tuple[str, ...]:
        return tuple(map(digest, self.scans))

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for two histories exactly when a model would say the same of them."""
        spacing = self.slots, self.step_minutes, self.pixel_km
        return self.scan_keys, tuple(self.ages), spacing, self.scaling

    @property
    def sources(self) -> list[tuple[int, float]]:
        """For each slot, oldest first: its nearest scan, and by how many steps that is too old."""
        offsets = self.ages - np.arange(self.slots)[::-1, None]
        nearest = np.abs(offsets).argmin(1)
        return [(int(scan), float(row[scan])) for scan, row in zip(nearest, offsets, strict=True)]

    @property
    def filled_ages_minutes(self) -> list[float]:
        """How long before the issue time lie the frames that no scan stands for."""
        ages = np.arange(self.slots)[::-1] * self.step_minutes
        missing = [abs(offset) >= 0.45 for _, offset in self.sources]
        return ages[missing].tolist()


def current_step_minutes(seen: xr.Dataset) -> float:
    """From the last scans alone, so that a live desk and a review agree."""
    step = step_minutes(seen.isel(time=slice(-_STEP_SCANS, None)))
    if step is None:
        raise InputError("A forecast needs at least 2 scans up to its issue time; there is 1.")
    return step


def fitted_step_minutes(step: float, steps: int, trained: list[float], kind: Kind) -> float:
    """A multiple or fraction of the case's step that a network knows, and goes far enough on."""
    shortest, longest = 0.95 * trained[0], 1.05 * trained[1]
    if step > longest:
        return step / math.ceil(step / longest)
    to_reach = min(math.ceil(steps / TASKS[kind].reach), math.floor(longest / step))
    return step * max(math.ceil(shortest / step), to_reach)


def read_history(seen: xr.Dataset, slots: int, step: float) -> History:
    """`seen` ends at the issue time. Scans without any data are passed over."""
    times = seen["time"].values
    ages = (times[-1] - times) / MINUTE / step
    window = max(slots - 0.5, 2.5 * current_step_minutes(seen) / step)
    within = np.flatnonzero(ages <= window)
    nearest = within[np.abs(ages[within] - np.arange(slots)[:, None]).argmin(1)]
    chosen = np.union1d(nearest, within[-2:] if len(set(nearest)) < 2 else nearest)
    scans = read_frames(seen, chosen)
    usable = np.array([not np.isnan(scan).all() for scan in scans])
    if usable.sum() < 2:
        raise InputError(
            f"A forecast needs 2 scans with data in the {window * step:.0f} minutes up to its "
            f"issue time, and finds {usable.sum()}."
        )
    return History(
        scans if usable.all() else scans[usable],
        ages[chosen[usable]].round(3),
        slots,
        step,
        Grid.of(seen).pixel_km,
        kind_of(seen),
        scaling_of(seen),
    )
