"""Ranking the models, with intervals, and saying in one sentence which led."""

from collections.abc import Callable

import numpy as np
import xarray as xr

from nowcast.case import Kind
from nowcast.verification.bootstrap import Interval, interval
from nowcast.verification.contingency import UNITS
from nowcast.verification.pooling import mean_defined, ratio
from nowcast.verification.schedule import HEADLINE_STEPS
from nowcast.verification.summary import headline_csi

BASELINE = "extrapolation"
MERIT_NAMES: dict[Kind, str] = {"radar": "mean CSI", "satellite": "MSE"}

Statistic = Callable[[np.ndarray], np.ndarray]


def with_verdict(
    scores: xr.Dataset, tallies: xr.Dataset, sample: str, block: int = 1
) -> xr.Dataset:
    """Add each model's merit, its gain over the baseline, their intervals, and the sentence.

    `tallies` lie over `sample`, which is "issue_time" or "event". Merit is the headline CSI
    averaged over the thresholds that were reached, or for satellite the headline MSE.
    """
    kind: Kind = scores.attrs["kind"]
    tallies = headline_tallies(tallies, kind, sample)
    merit, sums = merit_of(tallies, kind)
    sign = 1 if kind == "radar" else -1

    def gains(pooled: np.ndarray) -> np.ndarray:
        values = sign * merit(pooled)
        return values[:, :, None] - values[:, None, :]

    own, paired = interval(merit, sums, block), interval(gains, sums, block)
    csi = interval(headline_csi, tallies["counts"].values, block)
    order = np.argsort(-sign * own.estimate, kind="stable")
    found = {
        "rank": ("model", 1 + (paired.estimate < 0).sum(1)),
        "merit": ("model", own.estimate),
        "merit_low": ("model", own.low.clip(min=0)),
        "merit_high": ("model", own.high),
        "headline_csi_low": (("model", "threshold"), csi.low.clip(min=0)),
        "headline_csi_high": (("model", "threshold"), csi.high.clip(max=1)),
    }
    names = scores["model"].values.tolist()
    if BASELINE in names:
        for suffix, values in (("", paired.estimate), ("_low", paired.low), ("_high", paired.high)):
            found[f"gain{suffix}"] = ("model", values[:, names.index(BASELINE)])
    scores = scores.assign(found)
    sentence = _sentence(scores, paired, order.tolist(), sample, tallies.sizes[sample])
    return scores.assign_attrs(verdict=sentence)


def headline_tallies(tallies: xr.Dataset, kind: Kind, sample: str) -> xr.Dataset:
    """The steps that a headline figure covers, laid out (sample, model, lead, ...)."""
    return tallies.isel(lead=slice(HEADLINE_STEPS[kind])).transpose(sample, "model", "lead", ...)


def merit_of(tallies: xr.Dataset, kind: Kind) -> tuple[Statistic, np.ndarray]:
    """What models are ranked by, and the sums (sample, model, ...) that it is a statistic of."""
    if kind == "satellite":
        sums = np.stack([tallies[name].values.sum(2) for name in ("squared_error", "pixels")], -1)
        return lambda pooled: ratio(pooled[..., 0], pooled[..., 1]), sums

    def mean_csi(counts: np.ndarray) -> np.ndarray:
        reached = counts[..., :2].sum((-3, -1)) > 0
        return mean_defined(np.where(reached, headline_csi(counts), np.nan))

    return mean_csi, tallies["counts"].values


def _sentence(
    scores: xr.Dataset, paired: Interval, order: list[int], sample: str, samples: int
) -> str:
    names, titles = scores["model"].values.tolist(), scores["title"].values
    if scores["merit"].isnull().all():
        lowest = f"{scores['threshold'].values.min():g} {UNITS[scores.attrs['kind']]}"
        return f"No echo reached {lowest} where it was scored, so the models can't be ranked."
    leader, *others = order
    if not others:
        return f"Only {titles[leader]} was scored, so there is nothing to compare it with."
    if np.isnan(paired.low[leader, leader]):
        noun = sample.replace("_", " ")
        few = f"one {noun} is" if samples == 1 else f"{samples} {noun}s are"
        return f"No winner is named: {few} too few to tell skill from luck."
    rival = next((index for index in others if names[index] == BASELINE), others[0])
    figures = _figures(scores, paired, leader, rival)
    if not paired.excludes_zero[leader, rival]:
        return f"Too close to call between {titles[leader]} and {titles[rival]}: {figures}."
    scope = "on this case" if sample == "issue_time" else f"over {samples} events"
    level = [titles[index] for index in others if not paired.excludes_zero[leader, index]]
    named = " or ".join(level) if len(level) <= 2 else f"{level[0]} and {len(level) - 1} others"
    caveat = f", but is not clearly ahead of {named}" if level else ""
    where = _widest_lead(scores.isel(model=leader), scores.isel(model=rival))
    return f"{titles[leader]} led {titles[rival]} {scope}, most at {where}: {figures}{caveat}."


def _figures(scores: xr.Dataset, paired: Interval, leader: int, rival: int) -> str:
    kind = scores.attrs["kind"]
    digits, units = (3, "") if kind == "radar" else (1, " K²")
    first, second = (f"{value:.{digits}f}" for value in scores["merit"].values[[leader, rival]])
    gain, low, high = (
        f"{values[leader, rival]:.{digits}f}"
        for values in (paired.estimate, paired.low, paired.high)
    )
    return (
        f"{MERIT_NAMES[kind]} {first} against {second}{units}, "
        f"better by {gain} (95 % interval {low} to {high})"
    )


def _widest_lead(leader: xr.Dataset, rival: xr.Dataset) -> str:
    """Among the leads that all of a season's cases reach."""
    gains, places = rival["mse"] - leader["mse"], []
    if leader.attrs["kind"] == "radar":
        threshold = float((leader["headline_csi"] - rival["headline_csi"]).idxmax("threshold"))
        gains = (leader["csi"] - rival["csi"]).sel(threshold=threshold)
        places.append(f"{threshold:g} dBZ")
    if "cases_at_lead" in gains.coords:
        gains = gains.where(gains["cases_at_lead"] == gains["cases_at_lead"].max())
    if gains.notnull().any():
        places.append(f"{float(gains.idxmax('lead')):.0f} minutes")
    return " and ".join(places)
