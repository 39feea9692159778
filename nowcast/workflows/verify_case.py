"""Issue forecasts through one case and score them against its later scans."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import xarray as xr

from nowcast.case import MINUTE, Kind, TimeLike, assumptions, is_simulated, kind_of, until
from nowcast.errors import InputError
from nowcast.forecasting.registry import DEFAULT_MODEL, Model, get_model, list_models
from nowcast.forecasting.request import checked_thresholds, steps_for
from nowcast.forecasting.runner import forecast
from nowcast.verification import schedule
from nowcast.verification.area import Area
from nowcast.verification.contingency import THRESHOLDS, UNITS
from nowcast.verification.summary import summarise
from nowcast.verification.tally import Tally, stack, tally_forecast
from nowcast.verification.truth import Rules, Scan, truth_after
from nowcast.verification.verdict import BASELINE, with_verdict

# The best model, the paper's own, and the two baselines that any model has to beat.
DEFAULT_MODELS: dict[Kind, tuple[str, ...]] = {
    "radar": (DEFAULT_MODEL, "gca-convlstm", BASELINE, "persistence"),
    "satellite": (DEFAULT_MODEL, "sa-st-lstm", BASELINE, "persistence"),
}
_THRESHOLD_RANGE: dict[Kind, tuple[int, int]] = {"radar": (0, 90), "satellite": (150, 350)}
_MOST_THRESHOLDS = 64

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Scoring:
    """What is asked for, apart from the case and the models. See `verify`."""

    thresholds: Sequence[float] | None = None
    every: int = 5
    issue_time: TimeLike | None = None
    period: schedule.Period | None = None
    area: Area | None = None
    lead_minutes: float | None = None
    calibrated: bool | None = None
    members: int = 0
    probabilities: bool = False
    by_scale: bool = True

    def resolved(self, kind: Kind) -> "Scoring":
        """Checked, and with the thresholds of this kind of case if none were given."""
        given = THRESHOLDS[kind] if self.thresholds is None else self.thresholds
        thresholds = sorted(checked_thresholds(given), reverse=kind == "satellite")
        low, high = _THRESHOLD_RANGE[kind]
        if not all(low < threshold <= high for threshold in thresholds):
            raise InputError(f"Thresholds must be above {low} and at most {high} {UNITS[kind]}.")
        if not 1 <= len(thresholds) <= _MOST_THRESHOLDS:
            raise InputError(f"Give 1 to {_MOST_THRESHOLDS} thresholds, not {len(thresholds)}.")
        return replace(self, thresholds=tuple(thresholds))


def chosen_models(names: str | Sequence[str] | None, kind: Kind) -> list[Model]:
    if names is None:
        names = DEFAULT_MODELS[kind]
    names = [names] if isinstance(names, str) else list(names)
    models = list_models(kind) if names == ["all"] else [get_model(name, kind) for name in names]
    if not models:
        raise InputError("Choose at least one model to score.")
    return list({model.name: model for model in models}.values())


def issue_times(case: xr.Dataset, scoring: Scoring) -> np.ndarray:
    if scoring.issue_time is None:
        return schedule.issue_times(case, scoring.every, scoring.period)
    return until(case, scoring.issue_time)["time"].values[-1:]


def tally_case(
    case: xr.Dataset, models: Sequence[Model], scoring: Scoring, progress: Progress | None = None
) -> dict[str, xr.Dataset | InputError]:
    """Each model's tallies over `issue_time`, or why it could make no forecast at all.

    Only one issue time's scans are held at once.
    """
    scoring = scoring.resolved(kind_of(case))
    rules, times = _rules(case, scoring), issue_times(case, scoring)
    records = {model.name: _Record(model, model.version) for model in models}
    for done, time in enumerate(times, 1):
        if truth := truth_after(case, time, rules):
            for record in records.values():
                record.add(case, time, truth, rules, scoring)
        if progress:
            progress(done, len(times))
    return {name: record.result(rules) for name, record in records.items()}


def _rules(case: xr.Dataset, scoring: Scoring) -> Rules:
    steps = steps_for(scoring.lead_minutes, schedule.scoring_step_minutes(case), kind_of(case))
    return Rules.of(case, tuple(scoring.thresholds or ()), steps, scoring.area, scoring.by_scale)


@dataclass
class _Record:
    """One model's forecasts through a case."""

    model: Model
    version: str  # as the run began, should the model be retrained meanwhile
    tallies: dict[np.datetime64, Tally] = field(default_factory=dict)
    adjustments: list[str] = field(default_factory=list)
    refusal: str = "Nothing was observed after the issue time, so there is nothing to score."

    def add(
        self,
        case: xr.Dataset,
        issue_time: np.datetime64,
        truth: dict[int, Scan],
        rules: Rules,
        scoring: Scoring,
    ) -> None:
        uncertain = self.model.probabilistic
        try:
            ahead = forecast(
                case,
                self.model.name,
                issue_time,
                lead_minutes=scoring.lead_minutes,
                calibrated=scoring.calibrated,
                members=scoring.members if uncertain else 0,
                thresholds=rules.thresholds if uncertain and scoring.probabilities else None,
            )
        except InputError as error:  # too few scans after a gap, say; later times may still do
            self.refusal = str(error)
            return
        if tally := tally_forecast(
            ahead, truth, rules, probabilities=scoring.probabilities, members=scoring.members > 0
        ):
            self.tallies[issue_time] = tally
            known = [*assumptions(case), *self.adjustments]
            self.adjustments += [line for line in assumptions(ahead) if line not in known]

    def result(self, rules: Rules) -> xr.Dataset | InputError:
        if not self.tallies:
            return InputError(self.refusal)
        described = {"version": self.version, "assumptions": "\n".join(self.adjustments)}
        return stack(self.tallies, rules).assign_attrs(described)


def side_by_side(tallies: dict[str, xr.Dataset | InputError], kind: Kind) -> xr.Dataset:
    """The models' tallies at the issue times that all of them could forecast from."""
    ready = []
    for found in tallies.values():
        if isinstance(found, InputError):
            raise InputError(str(found))  # a copy: the original may sit in a cache
        ready.append(found)
    joined = xr.concat(ready, "model", join="inner", data_vars="all").assign_coords(
        model=list(tallies)
    )
    if not joined.sizes["issue_time"]:
        raise InputError("There is no issue time from which all of these models can forecast.")
    models = [get_model(name, kind) for name in tallies]
    return joined.assign_coords(
        title=("model", [model.title for model in models]),
        colour=("model", [model.colour for model in models]),
        version=("model", [found.attrs["version"] for found in ready]),
    )


def case_scores(
    case: xr.Dataset,
    tallies: dict[str, xr.Dataset | InputError],
    scoring: Scoring,
    *,
    skip_refusals: bool = False,
) -> xr.Dataset:
    """Scores and verdict from `tally_case`, optionally without the models that couldn't run."""
    kind, notes = kind_of(case), []
    refused = {name: why for name, why in tallies.items() if isinstance(why, InputError)}
    if skip_refusals and len(refused) < len(tallies):
        notes = [
            f"{get_model(name, kind).title} is left out. {why}" for name, why in refused.items()
        ]
        tallies = {name: found for name, found in tallies.items() if name not in refused}
    joined = side_by_side(tallies, kind)
    times = joined["issue_time"].values
    if lost := len(issue_times(case, scoring)) - len(times):
        notes.append(f"{lost} issue time(s) beside a gap or an outage are left out for all models.")
    for found in tallies.values():
        notes += assumptions(found) if isinstance(found, xr.Dataset) else []
    trained = [get_model(name, kind).was_trained_on(case) for name in tallies]
    scores = summarise(joined.sum("issue_time"), kind).assign_coords(
        trained_on=("model", trained), issue_time=times
    )
    return with_verdict(scores, joined, "issue_time", _block(joined, kind)).assign_attrs(
        title=str(case.attrs.get("title", "")),
        notes="\n".join(dict.fromkeys(notes)),
        simulated=int(is_simulated(case)),
        forecasts=len(times),
    )


def _block(tallies: xr.Dataset, kind: Kind) -> int:
    """Forecasts that verify on the same scans are not independent, so they are drawn together."""
    times = tallies["issue_time"].values
    if len(times) < 2:
        return 1
    horizon = tallies["lead"].values[: schedule.HEADLINE_STEPS[kind]][-1]
    return max(1, math.ceil(horizon / np.median(np.diff(times) / MINUTE) - 0.25))


def score_case(
    case: xr.Dataset,
    names: str | Sequence[str] | None,
    scoring: Scoring,
    progress: Progress | None = None,
) -> xr.Dataset:
    """A model that was asked for by name must run; one of the default set may be left out."""
    tallies = tally_case(case, chosen_models(names, kind_of(case)), scoring, progress)
    return case_scores(case, tallies, scoring, skip_refusals=names is None)
