"""What ZDR and KDP changed, and where: exact Shapley maps against a conventional radar."""

from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from typing import Any

import numpy as np
import xarray as xr

from nowcast.case import TimeLike, until, with_assumptions
from nowcast.dualpol.estimators.inputs import RainInputs
from nowcast.dualpol.estimators.registry import Estimator, get_estimator
from nowcast.dualpol.moments import VARIABLES, as_radar_case, on_grid, polarimetric_variables
from nowcast.dualpol.rain import RainSource
from nowcast.dualpol.shapley import shapley_values
from nowcast.errors import InputError

TARGETS = ("rain", "nowcast")
NOWCAST_MODELS = {"causal": "Causal model", "causal-extremes": "Causal model with extremes"}

Measured = frozenset[tuple[str, float]]
"""The (variable, height in km) that keep their measured values; ZH implies the rest."""


def contributions(
    case: xr.Dataset,
    target: str = "rain",
    *,
    model: str | None = None,
    issue_time: TimeLike | None = None,
    scans: int = 1,
    band: str | None = None,
    melting_level_km: float | None = None,
) -> xr.Dataset:
    """A model's `full` result, its `conventional` one, and the shares of the difference.

    The conventional result is the same model's when ZDR and KDP are replaced by what ZH alone
    implies. `contribution` (variable, time, y, x) and `contribution_by_height` (height, time, y, x)
    each add up to full minus conventional. Rain, in mm/h, is for the last `scans` scans up to the
    issue time. The nowcast, in dBZ, is the column maximum for ten steps after it.
    """
    case = as_radar_case(case)
    if target not in TARGETS:
        raise InputError(f"The target is 'rain' or 'nowcast', not '{target}'.")
    if not polarimetric_variables(case):
        raise InputError("This case has neither ZDR nor KDP, so they contribute nothing.")
    if target == "nowcast":
        return _nowcast_contributions(case, model, issue_time)
    if scans < 1:
        raise InputError(f"Rain is explained for 1 or more scans, not {scans}.")
    source = RainSource(until(case, issue_time), band, melting_level_km)
    return _rain_contributions(source, get_estimator(model, source.band), scans)


def _rain_contributions(source: RainSource, estimator: Estimator, scans: int) -> xr.Dataset:
    times, heights = source.case["time"].values, source.heights_km.tolist()
    chosen = range(len(times))[-scans:]
    each = [_rain_shares(estimator, inputs, heights) for inputs in source.inputs(chosen)]
    shares = np.stack(each, axis=1)
    result = on_grid(source.case, _fields(shares, heights, "mm h-1"), times[-scans:])
    return source.described(result, estimator).assign_attrs(target="rain", units="mm/h")


def _rain_shares(estimator: Estimator, inputs: RainInputs, heights: list[float]) -> np.ndarray:
    def outcome(measured: Measured) -> np.ndarray:
        zdr, kdp = (
            np.isin(inputs.level, [i for i, km in enumerate(heights) if (name, km) not in measured])
            for name in VARIABLES
        )
        return estimator.rain(inputs.with_typical(zdr, kdp))

    read = {
        (name, heights[int(level)])
        for name, field in zip(VARIABLES, inputs.moments.fields[1:], strict=True)
        for level in np.unique(inputs.level[np.isfinite(field)])
    }
    return _shares(outcome, heights, frozenset(read))


def _nowcast_contributions(
    case: xr.Dataset, name: str | None, issue_time: TimeLike | None
) -> xr.Dataset:
    from nowcast.dualpol.causal import forecast

    name = (name or "causal").strip().lower()
    if name not in NOWCAST_MODELS:
        raise InputError(
            f"'{name}' isn't a nowcast that reads ZDR or KDP; choose {', '.join(NOWCAST_MODELS)}."
        )
    model = forecast.causal_model(case, issue_time)
    history = model.history
    # The intervention is part of the fitted model, so it is the same in every counterfactual.
    intervention = forecast.extremes_intervention(model) if name == "causal-extremes" else None
    nodes = {(n.variable, n.height_km): n for n in history.nodes if n.variable in VARIABLES}

    def outcome(measured: Measured) -> np.ndarray:
        replaced = [node for key, node in nodes.items() if key not in measured]
        levels = forecast.forecast_levels(model, intervention=intervention, conventional=replaced)
        return levels.max(axis=0)

    drivers = model.drivers_of_zh()
    read = frozenset(key for key, node in nodes.items() if node in drivers)
    shares = forecast.on_the_ground(history, _shares(outcome, history.heights_km, read))
    result = forecast.over_leads(case, history, _fields(shares, history.heights_km, "dBZ"))
    if not model.is_fitted:
        result = with_assumptions(result, "There is too little echo to fit on; it is only moved.")
    return result.assign_attrs(
        target="nowcast", units="dBZ", model=name, model_title=NOWCAST_MODELS[name]
    )


def _shares(
    outcome: Callable[[Measured], np.ndarray], heights: Sequence[float], read: Measured
) -> np.ndarray:
    """Full, conventional, each variable's share and each height's, stacked.

    The model reads only `read`, so coalitions that agree on it share one run.
    """
    run = cache(outcome)

    def given(names: Any, levels: Any) -> np.ndarray:
        return run(read.intersection(product(names, levels)))

    full, conventional = given(VARIABLES, heights), given((), ())
    by_variable = shapley_values(VARIABLES, lambda names: given(names, heights))
    by_height = np.stack([0 * full] * len(heights))
    if used := sorted({height for _, height in read}):
        places = [heights.index(height) for height in used]
        by_height[places] = shapley_values(used, lambda levels: given(VARIABLES, levels))
    return np.concatenate([[full, conventional], by_variable, by_height])


def _fields(shares: np.ndarray, heights_km: Sequence[float], units: str) -> dict[str, tuple]:
    dims, attrs = ("time", "y", "x"), {"units": units}
    by_variable, by_height = np.split(shares[2:], [len(VARIABLES)])
    return {
        "full": (dims, shares[0], attrs),
        "conventional": (dims, shares[1], attrs),
        "contribution": (("variable", *dims), by_variable, attrs),
        "contribution_by_height": (("height", *dims), by_height, attrs),
        "variable": ("variable", np.array(VARIABLES, object)),
        "height": ("height", 1000 * np.array(heights_km), {"units": "m"}),
    }
