"""What the Radar and Satellite pages ask of the models, run in the background."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

import numpy as np
import xarray as xr

from nowcast.caching import kept_property
from nowcast.case import MINUTE, kind_of, step_minutes
from nowcast.errors import InputError
from nowcast.figures.loop import Panel
from nowcast.figures.loop_views import observed_panel
from nowcast.forecasting.registry import Model, get_model
from nowcast.forecasting.request import steps_for
from nowcast.forecasting.runner import forecast
from nowcast.ui import state
from nowcast.ui.jobs import Jobs

Result = TypeVar("Result")

_SCANS_BEFORE = {"radar": 6, "satellite": 4}
_MEMBERS, _LEAST_MEMBERS, _MEMBER_VALUES = 20, 5, 300_000_000


@dataclass
class Desk:
    """One run of a page. Where a result is not there, a sentence that says why stands for it."""

    case: xr.Dataset
    issue: np.datetime64
    models: Sequence[Model]
    jobs: Jobs
    lead_minutes: float | None = None
    calibrated: bool | None = None
    shown: list[xr.Dataset] = field(default_factory=list)  # the forecasts that have been handed out

    @kept_property
    def steps(self) -> int:
        return steps_for(self.lead_minutes, self.step_minutes, kind_of(self.case))

    @kept_property
    def step_minutes(self) -> float:
        return step_minutes(self.case) or 5

    @kept_property
    def window(self) -> tuple[int, int]:
        """How many scans the loop shows before and after the issue time."""
        leads = (self.case["time"].values - self.issue) / MINUTE / self.step_minutes
        return _SCANS_BEFORE[kind_of(self.case)], int(
            ((leads > 0) & (leads < self.steps + 0.5)).sum()
        )

    @kept_property
    def observed(self) -> Panel:
        load = partial(observed_panel, self.case, self.issue, *self.window)
        return self.jobs.now((self._case_key, self.issue, self.window), load)

    @kept_property
    def issue_scan(self) -> np.ndarray:
        assert self.observed.field is not None
        return self.observed.field.sel(time=self.issue).values

    @kept_property
    def ensemble_model(self) -> Model:
        """The first chosen model that has members, or else the default."""
        default = get_model(None, kind_of(self.case))
        return next((model for model in self.models if model.probabilistic), default)

    @property
    def member_count(self) -> int:
        """Fewer on a grid so large that the usual number would crowd the memory."""
        affordable = _MEMBER_VALUES // (self.case.sizes["y"] * self.case.sizes["x"] * self.steps)
        return max(_LEAST_MEMBERS, min(_MEMBERS, affordable))

    @kept_property
    def _case_key(self) -> str:
        return state.case_key()

    def result(self, what: Hashable, doing: str, work: Callable[[], Result]) -> Result | str:
        key = (self._case_key, self.issue, self.lead_minutes, self.calibrated, what)
        try:
            done = self.jobs.result(key, work)
        except InputError as error:
            return str(error)
        return f"{doing}…" if done is None else done

    def run(self, model: Model, thresholds: Sequence[float] = (), members: int = 0) -> xr.Dataset:
        """A forecast with the page's options, at once."""
        return forecast(
            self.case,
            model.name,
            self.issue,
            lead_minutes=self.lead_minutes,
            calibrated=self.calibrated,
            thresholds=thresholds,
            members=members,
        )

    def forecast(self, model: Model, *thresholds: float) -> xr.Dataset | str:
        what = (model.name, model.version, thresholds)
        return self._noted(
            self.result(what, f"Running {model.title}", partial(self.run, model, thresholds))
        )

    def from_members(self, keep: Callable[[xr.Dataset], xr.Dataset]) -> xr.Dataset | str:
        """The part of the ensemble that `keep` picks, because the whole is too large to hold."""
        model, count = self.ensemble_model, self.member_count
        what, doing = (model.name, model.version, keep), f"Drawing {count} members of {model.title}"
        return self._noted(self.result(what, doing, lambda: keep(self.run(model, members=count))))

    def _noted(self, ahead: xr.Dataset | str) -> xr.Dataset | str:
        if not isinstance(ahead, str):
            self.shown.append(ahead)
        return ahead
