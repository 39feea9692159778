"""Tallies: the sums that one forecast adds to a score. They pool by addition, over anything."""

from collections.abc import Mapping, Sequence

import numpy as np
import xarray as xr

from nowcast.case import main_variable
from nowcast.verification import probability, spatial
from nowcast.verification.contingency import OUTCOMES, count_events, exceeds
from nowcast.verification.continuous import WARMEST_KELVIN, error_sums, similarity_sum
from nowcast.verification.schedule import matching_scans
from nowcast.verification.truth import Rules, Scan

Tally = dict[str, np.ndarray]

# The dimensions of each sum. The first is the lead; skill by scale is kept for three leads only.
_DIMS = {
    "counts": ("lead", "threshold", "outcome"),
    "pixels": ("lead",),
    "absolute_error": ("lead",),
    "squared_error": ("lead",),
    "similarity": ("lead",),
    "similarity_windows": ("lead",),
    "reliability": ("lead", "threshold", "chance", "reliability_part"),
    "brier": ("lead", "threshold"),
    "crps": ("lead",),
    "fractions": ("scale_lead", "threshold", "scale_km", "fraction_part"),
    "spectra": ("scale_lead",),
    "power": ("scale_lead", "wavelength_km"),
    "member_power": ("scale_lead", "wavelength_km"),
    "observed_power": ("scale_lead", "wavelength_km"),
}


def tally_forecast(
    ahead: xr.Dataset,
    truth: Mapping[int, Scan],
    rules: Rules,
    *,
    probabilities: bool = False,
    members: bool = False,
) -> Tally:
    """The sums for one forecast, zero at leads without truth; empty if no lead has any.

    A forecast without probabilities or members is scored as certain, and as its own only member.
    """
    wanted = np.array([scan.time for scan in truth.values()], "datetime64[ns]")
    frames = matching_scans(ahead["time"].values, wanted, rules.step_minutes)
    field = ahead[main_variable(ahead)].values[None]
    ensemble = ahead["members"].values if "members" in ahead else field
    chances = ahead["probability"].values if "probability" in ahead else None
    tally: Tally = {}
    for (step, scan), frame in zip(truth.items(), frames, strict=True):
        if frame < 0:
            continue
        said = _as_scored(field[0, frame], rules)
        events = [exceeds(said, t, rules.kind) & scan.scored for t in rules.thresholds]
        sums = _pixel_sums(said, events, scan, rules)
        if by_scale := rules.by_scale and step in rules.scale_steps:
            sums |= _scale_sums(said, events, scan)
        if probabilities:
            sums |= _chance_sums(events if chances is None else chances[:, frame, *rules.box], scan)
        if members:
            sums |= _member_sums(_as_scored(ensemble[:, frame], rules), scan, by_scale)
        _enter(tally, sums, step, rules)
    return tally


def _as_scored(values: np.ndarray, rules: Rules) -> np.ndarray:
    """Cropped, and clear where it says nothing, so that silence can't raise a score."""
    cropped = values[..., *rules.box]
    if rules.kind == "radar":
        return np.fmax(cropped, 0)
    return np.where(np.isnan(cropped), WARMEST_KELVIN, cropped)


def _pixel_sums(said: np.ndarray, events: list[np.ndarray], scan: Scan, rules: Rules) -> Tally:
    counts = [count_events(*pair, scan.pixels) for pair in zip(events, scan.events, strict=True)]
    sums: dict[str, object] = {"counts": counts, "pixels": scan.pixels}
    sums["absolute_error"], sums["squared_error"] = error_sums(said, scan.values)
    if rules.kind == "satellite":
        sums["similarity"], sums["similarity_windows"] = similarity_sum(said, scan.values)
    return {name: np.asarray(value) for name, value in sums.items()}


def _scale_sums(said: np.ndarray, events: list[np.ndarray], scan: Scan) -> Tally:
    fractions = [spatial.fraction_sums(*pair) for pair in zip(events, scan.events, strict=True)]
    return {
        "fractions": np.array(fractions),
        "spectra": np.array(1),
        "power": spatial.power_spectrum(np.where(scan.scored, said, np.nan)),
        "observed_power": scan.power,
    }


def _chance_sums(chances: Sequence[np.ndarray] | np.ndarray, scan: Scan) -> Tally:
    pairs = [
        (np.fmax(chance[scan.scored], np.float32(0)), seen[scan.scored])
        for chance, seen in zip(chances, scan.events, strict=True)
    ]
    return {
        "reliability": np.array([probability.reliability_sums(*pair) for pair in pairs]),
        "brier": np.array([probability.brier_sum(*pair) for pair in pairs]),
    }


def _member_sums(members: np.ndarray, scan: Scan, by_scale: bool) -> Tally:
    sums = {"crps": np.array(probability.crps_sum(members, scan.values))}
    if by_scale:
        sums["member_power"] = spatial.power_spectrum(np.where(scan.scored, members[0], np.nan))
    return sums


def _enter(tally: Tally, sums: Tally, step: int, rules: Rules) -> None:
    for name, value in sums.items():
        steps = range(rules.steps) if _DIMS[name][0] == "lead" else rules.scale_steps
        if name not in tally:
            tally[name] = np.zeros((len(steps), *value.shape), value.dtype)
        tally[name][steps.index(step)] = value


def stack(tallies: Mapping[np.datetime64, Tally], rules: Rules) -> xr.Dataset:
    """One model's tallies as a dataset over `issue_time`."""
    rows = list(tallies.values())
    shapes = {name: value for row in rows for name, value in row.items()}
    sums = {
        name: (("issue_time", *_DIMS[name]), np.stack([row.get(name, 0 * like) for row in rows]))
        for name, like in shapes.items()
    }
    coords = {
        "issue_time": np.array(list(tallies), "datetime64[ns]"),
        "threshold": np.array(rules.thresholds, float),
        "outcome": np.array(OUTCOMES),
        "lead": rules.leads_minutes,
        "chance": probability.CHANCES,
        "scale_lead": rules.leads_minutes[rules.scale_steps],
        "scale_km": np.array(spatial.WINDOWS) * rules.pixel_km,
        "wavelength_km": spatial.wavelengths_px(rules.outside.shape) * rules.pixel_km,
    }
    used = {dim for dims, _ in sums.values() for dim in dims}
    return xr.Dataset(sums, {dim: coords[dim] for dim in coords if dim in used})
