"""What a review is about. Each result is worked out once, when an export first asks for it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TypeVar

import numpy as np
import xarray as xr

from nowcast.caching import kept_property
from nowcast.case import TimeLike, has_real_times, kind_of, step_minutes, until
from nowcast.errors import InputError
from nowcast.figures.labels import case_labels
from nowcast.figures.local_time import time_text
from nowcast.figures.loop import MAX_FRAMES, Loop, Panel
from nowcast.figures.loop_views import model_panel, observed_panel
from nowcast.figures.squall import line_shapes
from nowcast.figures.storm_reports import report_shapes
from nowcast.forecasting.registry import Model
from nowcast.forecasting.request import steps_for
from nowcast.forecasting.runner import forecast
from nowcast.squall.detect import Survey, survey_lines
from nowcast.verification.schedule import middle_issue_time
from nowcast.workflows.notes import Notes
from nowcast.workflows.verify_case import (
    DEFAULT_MODELS,
    Scoring,
    case_scores,
    chosen_models,
    tally_case,
)

Result = TypeVar("Result")

_SCANS_BEFORE = 6


def or_reason(work: Callable[[], Result]) -> Result | str:
    """A part that can't be made doesn't stop a review; a sentence stands in its place."""
    try:
        return work()
    except InputError as error:
        return str(error)


@dataclass(frozen=True, eq=False)
class Review:
    case: xr.Dataset
    issue_time: np.datetime64  # a scan's time
    models: Sequence[Model]
    notes: Notes = field(default_factory=Notes)
    lead_minutes: float | None = None
    calibrated: bool | None = None

    @classmethod
    def of(
        cls,
        case: xr.Dataset,
        models: Sequence[str] | None = None,
        issue_time: TimeLike | None = None,
        *,
        notes: Notes | None = None,
        lead_minutes: float | None = None,
    ) -> "Review":
        """By default the best model, the paper's and extrapolation, issued in mid-case."""
        kind = kind_of(case)
        names = models or [name for name in DEFAULT_MODELS[kind] if name != "persistence"]
        chosen = chosen_models(names, kind) if case.sizes["time"] > 1 else []
        seen = until(case, middle_issue_time(case) if issue_time is None else issue_time)
        steps_for(lead_minutes, step_minutes(case) or 5, kind)  # refuses a wrong lead now
        return cls(case, seen["time"].values[-1], chosen, notes or Notes(), lead_minutes)

    @property
    def title(self) -> str:
        return str(self.case.attrs.get("title") or "Untitled case")

    @property
    def labels(self) -> list[str]:
        return case_labels(self.case, self.models)

    @property
    def credit(self) -> str:
        return "; ".join(filter(None, map(self.case.attrs.get, ("provider", "licence"))))

    @property
    def time_zone(self) -> str | None:
        return self.notes.time_zone if has_real_times(self.case) else None

    @property
    def spans_days(self) -> bool:
        return bool(np.ptp(self.case["time"].values) >= np.timedelta64(1, "D"))

    def when(self, time: np.datetime64, *, dated: bool = False) -> str:
        """With its date in a case that spans days, but never with a placeholder's."""
        dated = (dated or self.spans_days) and has_real_times(self.case)
        return time_text(time, self.time_zone, dated=dated)

    def run(self, model: Model) -> xr.Dataset:
        return forecast(
            self.case,
            model.name,
            self.issue_time,
            lead_minutes=self.lead_minutes,
            calibrated=self.calibrated,
        )

    @kept_property
    def forecasts(self) -> Mapping[Model, xr.Dataset | str]:
        return {model: or_reason(partial(self.run, model)) for model in self.models}

    @property
    def valid_times(self) -> np.ndarray:
        """Empty if no model could forecast."""
        made = (ahead for ahead in self.forecasts.values() if not isinstance(ahead, str))
        return next((ahead["time"].values for ahead in made), np.array([], "datetime64[ns]"))

    @kept_property
    def scores(self) -> xr.Dataset | str:
        """Over the whole case."""
        scoring = Scoring(
            lead_minutes=self.lead_minutes, calibrated=self.calibrated, by_scale=False
        )
        if not self.models and self.case.sizes["time"] > 1:
            return "No model was chosen."
        return or_reason(
            lambda: case_scores(
                self.case, tally_case(self.case, self.models, scoring), scoring, skip_refusals=True
            )
        )

    @kept_property
    def survey(self) -> Survey | None:
        return survey_lines(self.case) if kind_of(self.case) == "radar" else None

    def forecast_loop(self) -> Loop:
        """The observation beside each model, around the issue time."""
        after = len(self.valid_times) or _SCANS_BEFORE
        observed = observed_panel(self.case, self.issue_time, _SCANS_BEFORE, after)
        panels = [model_panel(model, ahead, observed) for model, ahead in self.forecasts.items()]
        return self.loop([observed, *panels], self.issue_time if panels else None)

    def scan_loop(self, around: TimeLike | None = None, scans: int = MAX_FRAMES) -> Loop:
        """The observation alone, with the axes of its lines; `scans` on either side of a time."""
        observed = observed_panel(
            self.case, self.issue_time if around is None else around, scans, scans
        )
        axes = line_shapes(self.survey) if self.survey else []
        return self.loop([replace(observed, shapes=axes)])

    def loop(self, panels: Sequence[Panel], issue_time: TimeLike | None = None) -> Loop:
        reports = report_shapes(self.notes.reports)
        return Loop(self.case, panels, issue_time, reports, time_zone=self.time_zone)
