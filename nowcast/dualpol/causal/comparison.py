"""The causal nowcast against its rivals at each height, and with and without its extremes."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.case import REFLECTIVITY, TimeLike, until
from nowcast.dualpol.causal.forecast import (
    causal_model,
    extremes_intervention,
    forecast_levels,
    observed_levels,
    on_the_ground,
    over_leads,
)
from nowcast.dualpol.causal.history import STEPS, History
from nowcast.dualpol.moments import level_name, polarimetric_variables
from nowcast.forecasting.registry import get_model
from nowcast.forecasting.runner import forecast
from nowcast.verification.contingency import categorical_scores, count

THRESHOLDS_DBZ = (25, 35, 45)
PEERS = ("steered", "extrapolation")
CAUSAL, WITH_EXTREMES = "Causal model", "Causal model with extremes"


def compare_nowcasts(case: xr.Dataset, issue_time: TimeLike | None = None) -> pd.DataFrame:
    """Scores for each (height, model), over the leads that the case has observed."""
    history = causal_model(case, issue_time).history
    observed = observed_levels(case, history)
    rows = {
        (level_name(height), title): nowcast_scores(said, seen)
        for title, levels in _forecasts(case, history)
        for height, said, seen in zip(history.heights_km, levels, observed, strict=True)
    }
    table = pd.DataFrame.from_dict(rows, orient="index").rename_axis(["height", "model"])
    return table.loc[[level_name(height) for height in history.heights_km]]


def _forecasts(case: xr.Dataset, history: History) -> Iterator[tuple[str, np.ndarray]]:
    from nowcast.dualpol.causal.rivals import RIVALS, rival_step

    model = causal_model(case, history.issue_time)
    moving = {
        CAUSAL: forecast_levels(model),
        WITH_EXTREMES: forecast_levels(model, intervention=extremes_intervention(model)),
    }
    if polarimetric_variables(case):
        conventional = causal_model(case, history.issue_time, zh_alone=True)
        moving["Causal model on ZH alone"] = forecast_levels(conventional)
    for name in RIVALS if model.is_fitted else ():
        moving[name] = forecast_levels(model, step=rival_step(name, model.examples))
    for title, levels in moving.items():
        yield title, on_the_ground(history, levels)
    past = until(case, history.issue_time)[[REFLECTIVITY]]
    alone = [past.isel(height=i, drop=True, missing_dims="ignore") for i in history.levels]
    for peer in (get_model(name, "radar") for name in PEERS):
        if past.sizes["time"] >= peer.scans_needed:
            ahead = [forecast(level, peer.name)[REFLECTIVITY].values for level in alone]
            yield peer.title, np.stack(ahead)


def nowcast_scores(said: np.ndarray, seen: np.ndarray) -> dict[str, float]:
    """Of fields (lead, y, x). CSI and bias are taken for each lead, then averaged."""
    error = (np.nan_to_num(said) - seen)[np.isfinite(seen)]
    counts = np.stack([count(said[lead], seen[lead], THRESHOLDS_DBZ) for lead in range(STEPS)])
    by_lead = categorical_scores(counts)
    # A lead with false alarms and nothing observed has no finite bias, so bias pools the leads.
    bias = categorical_scores(counts.sum(axis=0))["bias"]
    scores = {"mae": pd.Series(np.abs(error)).mean(), "rmse": pd.Series(error**2).mean() ** 0.5}
    for index, threshold in enumerate(THRESHOLDS_DBZ):
        scores[f"csi_{threshold}"] = pd.Series(by_lead["csi"][:, index]).mean()
        scores[f"bias_{threshold}"] = bias[index]
    return {name: float(value) if np.isfinite(value) else np.nan for name, value in scores.items()}


def with_and_without_extremes(case: xr.Dataset, issue_time: TimeLike | None = None) -> xr.Dataset:
    """Column maxima over the valid times: `without`, `with_extremes` and `observed`."""
    model = causal_model(case, issue_time)
    history = model.history
    both = [forecast_levels(model, intervention=i) for i in (None, extremes_intervention(model))]
    without, with_extremes = on_the_ground(history, np.max(both, axis=1))
    observed = np.fmax.reduce(observed_levels(case, history), axis=0)
    fields = {"without": without, "with_extremes": with_extremes, "observed": observed}
    return over_leads(case, history, {n: (("time", "y", "x"), f) for n, f in fields.items()})


def extremes_scores(forecasts: xr.Dataset) -> pd.DataFrame:
    seen = forecasts["observed"].values
    named = {CAUSAL: "without", WITH_EXTREMES: "with_extremes"}
    rows = {title: nowcast_scores(forecasts[name].values, seen) for title, name in named.items()}
    return pd.DataFrame.from_dict(rows, orient="index").rename_axis("model")
