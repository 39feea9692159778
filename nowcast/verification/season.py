"""Scores over many cases, from their tallies.

A season is a dataset of tallies over `case`, `model` and `lead`. Its `lead` counts steps from 1,
because the cases' steps differ; each case carries its `step_minutes`, `event` and `provider`.
"""

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.verification.schedule import HEADLINE_STEPS
from nowcast.verification.summary import summarise
from nowcast.verification.verdict import BASELINE, merit_of, with_verdict


def sources(season: xr.Dataset) -> dict[str, xr.Dataset]:
    """Cases measured as numbers, then those recovered from pictures. The first is the headline."""
    pictures = season["picture_derived"].values.astype(bool)
    groups = {"numeric": ~pictures, "picture-derived": pictures}
    return {name: season.isel(case=chosen) for name, chosen in groups.items() if chosen.any()}


def season_scores(season: xr.Dataset) -> xr.Dataset:
    """Headline figures by step, curves in minutes, and intervals from a bootstrap over events."""
    events = _by_event(season)
    binned, cases_at_lead = _binned_in_minutes(season)
    scores = summarise(events.sum("event"), season.attrs["kind"], binned)
    scores = scores.assign_coords(
        trained_on=season["trained_on"].any("case"), cases_at_lead=("lead", cases_at_lead)
    )
    return with_verdict(scores, events, "event").assign_attrs(
        title=season.attrs["title"],
        notes=season.attrs["notes"],
        simulated=int(season["simulated"].any()),
        events=events.sizes["event"],
        cases=season.sizes["case"],
        forecasts=int(season["forecasts"].sum()),
    )


def _by_event(season: xr.Dataset) -> xr.Dataset:
    names = np.unique(season["event"].values)
    belongs = xr.DataArray(names[:, None] == season["event"].values, dims=("event", "case"))
    return _weighted(season.drop_vars("event"), belongs)


def _weighted(season: xr.Dataset, weights: xr.DataArray, *dims: str) -> xr.Dataset:
    return season.map(lambda sums: xr.dot(sums, weights, dim=["case", *dims]))


def _binned_in_minutes(season: xr.Dataset) -> tuple[xr.Dataset, np.ndarray]:
    """Tallies at multiples of the longest step, and how many cases reach each.

    A case gives each bin its one nearest lead, so short steps neither outweigh long ones nor make
    a bin earlier than its label.
    """
    steps = season["step_minutes"].values
    minutes = season["lead"].values * steps.max()
    nearest = np.rint(minutes[:, None] / steps)
    scored = (season["pixels"].sum("model") > 0).transpose("case", "lead").values
    chosen = (nearest[..., None] == season["lead"].values) & scored
    reached = chosen.any((1, 2))
    weights = xr.DataArray(chosen[reached], dims=("bin", "case", "lead"))
    binned = _weighted(season, weights, "lead").rename(bin="lead")
    return binned.assign_coords(lead=minutes[reached]), chosen[reached].sum((1, 2))


def at_minutes(season: xr.Dataset, minutes: float) -> xr.Dataset | None:
    """The cases that were scored at this lead, with that lead alone; None if there are none."""
    step = np.rint(minutes / season["step_minutes"])
    close = abs(step * season["step_minutes"] - minutes) <= 0.15 * minutes
    chosen = (season["lead"] == step) & close & (season["pixels"].sum("model") > 0)
    if not chosen.any():
        return None
    single = season.map(lambda sums: (sums * chosen).sum("lead").expand_dims(lead=[1]))
    single = single.assign_coords(step_minutes=xr.full_like(step, minutes))
    return single.isel(case=chosen.any("lead").values).assign_attrs(season.attrs)


def by_case(season: xr.Dataset, model: str) -> pd.DataFrame:
    """A model's merit on each case beside the baseline's, its best case first."""
    kind = season.attrs["kind"]
    first_steps = season.isel(lead=slice(HEADLINE_STEPS[kind]))
    merit, sums = merit_of(first_steps.transpose("case", "model", "lead", ...), kind)
    merits = pd.DataFrame(merit(sums), season["case"].to_index(), season["model"].values)
    table = pd.DataFrame(
        {name: season[name].values for name in ("provider", "forecasts", "digest")}, merits.index
    ).assign(merit=merits[model])
    sign = 1 if kind == "radar" else -1
    order = sign * table["merit"]
    if BASELINE in merits and model != BASELINE:
        table["baseline"] = merits[BASELINE]
        order = table["gain"] = sign * (table["merit"] - table["baseline"])
    return table.loc[order.dropna().sort_values(ascending=False, kind="stable").index]
