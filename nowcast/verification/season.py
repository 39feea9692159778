"""Scores over many cases, from their tallies.

A season is a dataset of tallies over `case`, `model` and `lead`. Its `lead` counts steps from 1,
because the cases' steps differ; each case carries its `step_minutes`, `event` and `provider`.
"""

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.verification.summary import summarise
from nowcast.verification.verdict import BASELINE, headline_tallies, merit_of, with_verdict


def sources(season: xr.Dataset) -> dict[str, xr.Dataset]:
    """Cases measured as numbers, then those recovered from pictures. The first is the headline."""
    pictures = season["picture_derived"].values.astype(bool)
    groups = {"numeric": ~pictures, "picture-derived": pictures}
    return {name: season.isel(case=chosen) for name, chosen in groups.items() if chosen.any()}


def season_scores(season: xr.Dataset) -> xr.Dataset:
    """Headline figures by step, curves in minutes, and intervals from a bootstrap over events."""
    events = by_event(season)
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


def by_event(season: xr.Dataset) -> xr.Dataset:
    return _grouped(season, season["event"].values, "event")


def _grouped(season: xr.Dataset, labels: np.ndarray, dim: str) -> xr.Dataset:
    """The tallies of cases with the same label, summed."""
    names = np.unique(labels)
    belongs = xr.DataArray(names[:, None] == labels, {dim: names}, (dim, "case"))
    return _weighted(season.drop_vars("event"), belongs).assign_attrs(season.attrs)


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


def steps_at(season: xr.Dataset, minutes: float) -> xr.DataArray:
    """True at each case's step that was scored at this lead, give or take 15 %."""
    step = np.rint(minutes / season["step_minutes"])
    close = abs(step * season["step_minutes"] - minutes) <= 0.15 * minutes
    return (season["lead"] == step) & close & (season["pixels"].sum("model") > 0)


def at_minutes(season: xr.Dataset, minutes: float) -> xr.Dataset:
    """The cases that were scored at this lead, as a season of that one lead."""
    chosen = steps_at(season, minutes)
    single = season.map(lambda sums: (sums * chosen).sum("lead").expand_dims(lead=[1]))
    single = single.assign_coords(step_minutes=xr.full_like(season["step_minutes"], minutes, float))
    return single.isel(case=chosen.any("lead").values).assign_attrs(season.attrs)


def providers(season: xr.Dataset) -> pd.Series:
    """Each case's provider, without any remark in brackets."""
    return season["provider"].to_series().str.partition(" (")[0].replace("", "Unknown")


def by_provider(season: xr.Dataset) -> pd.DataFrame:
    """Each model's merit (rows, by title) on each provider's cases (columns)."""
    names = providers(season)
    events = season["event"].to_series().groupby(names).nunique()
    table = _merits(_grouped(season, names.to_numpy(str), "source"), "source").T
    columns = [f"{name} ({n} event{'s' * (n > 1)})" for name, n in events[table.columns].items()]
    return table.set_axis(columns, axis=1).set_axis(season["title"].values)


def _merits(tallies: xr.Dataset, sample: str) -> pd.DataFrame:
    merit, sums = merit_of(
        headline_tallies(tallies, tallies.attrs["kind"], sample), tallies.attrs["kind"]
    )
    return pd.DataFrame(merit(sums), tallies[sample].values, tallies["model"].values)


def by_case(season: xr.Dataset, model: str) -> pd.DataFrame:
    """A model's merit on each case beside the baseline's, its best case first."""
    kind = season.attrs["kind"]
    merits = _merits(season, "case")
    table = pd.DataFrame({"digest": season["digest"].values, "merit": merits[model]})
    sign = 1 if kind == "radar" else -1
    order = sign * table["merit"]
    if BASELINE in merits and model != BASELINE:
        table["baseline"] = merits[BASELINE]
        order = table["gain"] = sign * (table["merit"] - table["baseline"])
    return table.loc[order.dropna().sort_values(ascending=False, kind="stable").index]
