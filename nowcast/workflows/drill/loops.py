"""The drill's two loops: up to the clock while it runs, and all of it in the debrief."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import xarray as xr

from nowcast.figures import colours
from nowcast.figures.loop import Loop, Panel, Shape
from nowcast.figures.loop_views import forecast_panel, hour_minute, observed_panel
from nowcast.figures.storm_reports import report_shapes
from nowcast.forecasting.registry import Model
from nowcast.workflows.drill.attempt import Attempt, StormWarning
from nowcast.workflows.drill.debrief import TRAINEE_COLOUR, Entrant
from nowcast.workflows.drill.definition import Exercise
from nowcast.workflows.drill.scoring import outcome_map
from nowcast.workflows.drill.truth import Truth

_SCANS_BEFORE = 12


def warning_label(number: int, warning: StormWarning) -> str:
    return f"#{number} · {warning.threshold_dbz:g} dBZ until {hour_minute(warning.ends)}"


def _outline(number: int, warning: StormWarning) -> Shape:
    x, y = np.array(warning.corners).T
    return Shape("polygon", x, y, TRAINEE_COLOUR, warning_label(number, warning), "Warnings")


def running_loop(
    exercise: Exercise, attempt: Attempt, forecasts: Mapping[Model, xr.Dataset | str]
) -> Loop:
    """Made from the scans and reports up to the clock. A sentence may stand for a forecast."""
    seen = exercise.seen(attempt.clock)
    observed = observed_panel(seen, attempt.clock, _SCANS_BEFORE, 0)
    observed = replace(observed, message="Not observed yet")
    panels = [
        Panel(model.title, None, observed.scale, model.colour, message=ahead)
        if isinstance(ahead, str)
        else forecast_panel(model, ahead, observed)
        for model, ahead in forecasts.items()
    ]
    shapes = [_outline(*each) for each in attempt.in_force.items()]
    shapes += report_shapes(exercise.reports_until(attempt.clock))
    return Loop(
        seen, [observed, *panels], attempt.clock, shapes, time_zone=exercise.drill.time_zone
    )


def debrief_loop(
    exercise: Exercise, attempt: Attempt, entrants: Sequence[Entrant], truth: Truth
) -> Loop:
    """What happened under the trainee's warnings, beside each entrant's hits and misses."""
    case = exercise.seen(exercise.times[-1])
    shapes = [
        replace(_outline(number, warning), start=warning.issued, end=warning.ends)
        for number, warning in enumerate(attempt.warnings, 1)
        if warning.ends > warning.issued
    ]
    shapes += report_shapes(exercise.reports_until(exercise.times[-1]))
    observed = observed_panel(case, exercise.times[0], 0, len(exercise.times))
    maps = [
        Panel(
            each.title,
            xr.DataArray(outcome_map(each.record, truth), dims=("y", "x")),
            colours.OUTCOME,
            each.colour,
            captions=[f"{truth.threshold_dbz:g} dBZ, the whole drill"],
        )
        for each in entrants
    ]
    return Loop(case, [replace(observed, shapes=shapes), *maps], time_zone=exercise.drill.time_zone)
