"""The newest scan with its forecasts: how old it is, and what threatens a place."""

import time as clock
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from nowcast.caching import kept_property
from nowcast.case import has_real_times, kind_of, main_variable, read_frames, step_minutes
from nowcast.errors import InputError
from nowcast.figures.loop import Loop, Shape
from nowcast.figures.loop_views import hour_minute, model_panel, observed_panel
from nowcast.figures.squall import line_shapes
from nowcast.forecasting.registry import Model
from nowcast.geo.grid import Grid
from nowcast.squall.ahead import follow_lines, present_ground
from nowcast.squall.detect import Survey, survey_lines
from nowcast.verification.contingency import exceeds
from nowcast.workflows.watch.places import Place

# By the kind of case: the threshold that raises an alert, and its name.
_STRONG = {"radar": (45, "Echo of 45 dBZ"), "satellite": (221, "Cloud colder than 221 K")}
_LATE_STEPS, _LEAST_LATE_MINUTES = 3, 20
_SCANS_SHOWN = 9
_RING = "#ff9de2"


@dataclass(frozen=True)
class Alert:
    """`minutes` from the newest scan until it is near; 0 if it is near already."""

    what: str
    minutes: float
    text: str


@dataclass(frozen=True, eq=False)
class Situation:
    """Where a model made no forecast, a sentence says why."""

    case: xr.Dataset
    forecasts: Mapping[Model, xr.Dataset | str]
    landed: float  # when the newest file was written, in seconds since 1970

    @property
    def time(self) -> np.datetime64:
        return self.case["time"].values[-1]

    def age_seconds(self) -> float:
        """Of the newest scan. Placeholder times have no age, so there it is the newest file's."""
        scanned = int(self.time.astype(np.int64)) / 1e9
        return clock.time() - (scanned if has_real_times(self.case) else self.landed)

    def is_late(self) -> bool:
        minutes = max(_LATE_STEPS * (step_minutes(self.case) or 0), _LEAST_LATE_MINUTES)
        return abs(self.age_seconds()) > 60 * minutes

    def age_text(self) -> str:
        age, landed = self.age_seconds(), f"landed {duration_text(clock.time() - self.landed)} ago"
        if not has_real_times(self.case):
            return f"Newest scan {hour_minute(self.time)} (placeholder time) {landed}"
        scanned = str(np.datetime_as_string(self.time, "m")).replace("T", " ")
        old = f"{duration_text(age)} old" if age > -60 else f"{duration_text(-age)} in the future"
        return f"Newest scan {scanned} UTC, {old}; last file {landed}"

    @kept_property
    def survey(self) -> Survey | None:
        return survey_lines(self.case) if kind_of(self.case) == "radar" else None

    @kept_property
    def _made(self) -> list[xr.Dataset]:
        return [ahead for ahead in self.forecasts.values() if not isinstance(ahead, str)]

    @kept_property
    def _leads(self) -> np.ndarray:
        return np.r_[0, self._made[0]["lead"].values if self._made else []]

    @kept_property
    def hazards(self) -> dict[str, tuple[Grid, np.ndarray]]:
        """Where each is, now and at each lead, in any model. Lines are followed in the first."""
        kind, scan = kind_of(self.case), read_frames(self.case, [-1])
        (threshold, strong), name = _STRONG[kind], main_variable(self.case)
        said = [exceeds(ahead[name].values, threshold, kind) for ahead in self._made]
        masks = [exceeds(scan, threshold, kind), *([np.any(said, 0)] if said else [])]
        found = {strong: (Grid.of(self.case), np.concatenate(masks))}
        if survey := self.survey:
            ground = [present_ground(survey)[None]]
            for ahead in self._made[:1]:
                ground.append(follow_lines(survey, ahead["time"].values, ahead[name].values)[2])
            found = {"A squall line": (survey.analysis.grid, np.concatenate(ground))} | found
        return found

    def alerts(self, place: Place) -> list[Alert]:
        alerts = []
        for what, (grid, masks) in self.hazards.items():
            distance_km = place.distances_km(grid)
            near = masks[:, distance_km <= max(place.radius_km, 0.75 * grid.pixel_km)].any(1)
            if not near.any():
                continue
            minutes = float(self._leads[near.argmax()])
            if minutes:
                at = hour_minute(self._made[0]["time"].values[near.argmax() - 1])
                told = f"is forecast within {place.radius_km:g} km of {place.name} by {at} UTC"
                told += f" (+{minutes:.0f} min)"
            else:
                km = distance_km[masks[0]].min()
                told = f"is {f'{km:.0f} km from' if km > grid.pixel_km else 'over'} {place.name}"
            alerts.append(Alert(what, minutes, f"{what} {told}."))
        return alerts

    def all_clear(self, place: Place) -> str:
        """What to say when there is no alert. Raises `InputError` if silence would mislead."""
        grid = Grid.of(self.case)
        near = place.distances_km(grid) <= max(place.radius_km, grid.pixel_km)
        unseen = np.isnan(read_frames(self.case, [-1])[0][near])
        if not unseen.size or unseen.mean() > 0.5:
            raise InputError(f"The newest scan has little or no data around {place.name}.")
        ahead = f"now or within {self._leads[-1]:.0f} min" if self._made else "now; no forecast yet"
        strong = _STRONG[kind_of(self.case)][1]
        what = f"{'squall line or ' * (self.survey is not None)}{strong[0].lower()}{strong[1:]}"
        return f"No {what} within {place.radius_km:g} km of {place.name} {ahead}."

    def loop(self, place: Place | None) -> Loop:
        observed = observed_panel(self.case, self.time, _SCANS_SHOWN, 0)
        axes = line_shapes(self.survey) if self.survey else []
        observed = replace(observed, message="Not observed yet", shapes=axes)
        panels = [model_panel(model, ahead, observed) for model, ahead in self.forecasts.items()]
        rings = [Shape("polygon", *place.ring(Grid.of(self.case)), _RING)] if place else []
        return Loop(self.case, [observed, *panels], self.time, rings)


def duration_text(seconds: float) -> str:
    units = (("years", 365.25 * 86400), ("days", 86400), ("h", 3600), ("min", 60))
    name, size = next((unit for unit in units if seconds >= 2 * unit[1]), ("s", 1))
    return f"{max(seconds, 0) // size:.0f} {name}"
