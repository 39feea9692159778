"""Results in words and in small tables."""

from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.case import REFLECTIVITY, assumptions, has_real_times, is_simulated
from nowcast.dualpol.estimators.typical import HAIL_DBZ
from nowcast.dualpol.moments import VARIABLES, level_name
from nowcast.geo.grid import Grid

if TYPE_CHECKING:
    from nowcast.dualpol.causal.model import CausalModel
    from nowcast.dualpol.causal.peaks import Extremes

# Where a result counts as weather, the classes of its intensity, and a change worth a word.
_WET = {"rain": 0.1, "nowcast": 10.0}
_CLASSES = {"rain": (0.1, 1, 2, 5, 10, 20, 50, 100), "nowcast": (10, 20, 25, 30, 35, 40, 45, 50)}
_NOTICEABLE = 0.05


def _wet(parts: xr.Dataset) -> np.ndarray:
    greater = np.maximum(parts["full"].values, parts["conventional"].values)
    return greater >= _WET[parts.attrs["target"]]


def summary(parts: xr.Dataset) -> str:
    """One sentence on a result of `contributions`, which names the model."""
    title, units, wet = parts.attrs["model_title"], parts.attrs["units"], _wet(parts)
    is_rain = parts.attrs["target"] == "rain"
    if not wet.any():
        return f"{title}: no {'rain' if is_rain else 'echo'}, so ZDR and KDP have nothing to add."
    shares = parts["contribution"].values[:, wet]
    if not shares.any():
        cause = "it reads neither here" if is_rain else "neither was found to drive ZH"
        return f"{title}: ZDR and KDP change nothing, as {cause}."
    change = shares.sum(axis=0)
    zdr, kdp = np.abs(shares).mean(axis=1)
    total = change.sum() / max(parts["conventional"].values[wet].sum(), 1e-9)
    what = f"the total by {100 * total:+.0f} %, and single pixels" if is_rain else "the nowcast"
    return (
        f"{title}: ZDR and KDP change {what} by {change.min():+.0f} to {change.max():+.0f} {units}"
        f" (on average ZDR by {zdr:.1f}, KDP by {kdp:.1f})."
    )


def strongest_point(parts: xr.Dataset) -> tuple[float, float] | None:
    """The (x, y) where they change most: in the last scan's rain, or at any lead."""
    change = abs(parts["full"] - parts["conventional"]).fillna(0)
    peak = change[-1] if parts.attrs["target"] == "rain" else change.max("time")
    row, column = np.unravel_index(peak.values.argmax(), peak.shape)
    return (float(peak["x"][column]), float(peak["y"][row])) if peak.max() > 0 else None


def pixel_sentence(case: xr.Dataset, parts: xr.Dataset, x: float, y: float) -> str:
    """The point's rain in the last scan, or its nowcast at the lead where they matter most."""
    pixel = parts.sel(x=x, y=y, method="nearest")
    is_rain = parts.attrs["target"] == "rain"
    change = abs(pixel["full"] - pixel["conventional"]).fillna(0).values
    pixel = pixel.isel(time=-1 if is_rain else int(change.argmax()))
    full, conventional, units = float(pixel["full"]), float(pixel["conventional"]), parts.units
    clock = f"{pd.Timestamp(pixel['time'].values):%H:%M} UTC"
    when = f"At {clock}" if is_rain else f"At +{float(pixel['lead']):.0f} min ({clock})"
    if np.isnan(full):
        return f"{when} this point has no data{' below the melting level' if is_rain else ''}."
    shares = dict(zip(VARIABLES, pixel["contribution"].values.tolist(), strict=True))
    if full == conventional == 0:
        return f"{when} this point has no {'rain' if is_rain else 'echo'} either way."
    said = f"{when} this point gets {full:.1f} {units} ({parts.attrs['model_title']})"
    if max(map(abs, shares.values())) < _NOTICEABLE:
        return f"{said}; a conventional radar would have given the same."
    effects = " and ".join(_effect(name, share) for name, share in shares.items())
    reason = _rain_reason(case, pixel, shares) if is_rain else _height_reason(pixel)
    return f"{said} where a conventional radar would give {conventional:.1f}: {effects}{reason}."


def _effect(name: str, share: float) -> str:
    if abs(share) < _NOTICEABLE:
        return f"{name} changes nothing"
    return f"{name} {'adds' if share > 0 else 'takes away'} {abs(share):.1f}"


def _rain_reason(case: xr.Dataset, pixel: xr.Dataset, shares: dict[str, float]) -> str:
    place = {name: pixel[name].values for name in ("time", "y", "x")}
    column = np.atleast_1d(case[REFLECTIVITY].sel(place).values)
    change = sum(shares.values())
    if abs(change) < 0.1 * float(pixel["conventional"]):
        return ""
    if change > 0:
        return ", which suggests more and smaller drops than ZH implies, or a weakened ZH"
    if column[np.isfinite(column).argmax()] >= HAIL_DBZ:
        return ", which suggests that hail or a few large drops make much of the echo"
    return ", which suggests fewer and larger drops than ZH implies"


def _height_reason(pixel: xr.Dataset) -> str:
    by_height = abs(pixel["contribution_by_height"])
    if by_height.size == 1:
        return ""
    return f", mostly from {level_name(float(by_height.idxmax()) / 1000)}"


def mean_shares(parts: xr.Dataset) -> pd.DataFrame:
    """The mean and the mean size of each variable's and each height's share."""
    wet = _wet(parts)
    names = [*VARIABLES, *(level_name(metres / 1000) for metres in parts["height"].values)]
    both = [parts[name].values[:, wet] for name in ("contribution", "contribution_by_height")]
    shares = pd.DataFrame(np.concatenate(both).T, columns=names, dtype=float)
    return pd.concat({"mean": shares.mean(), "size": shares.abs().mean()}, axis=1)


def profile(parts: xr.Dataset, against: str) -> pd.DataFrame:
    """The mean and the mean size of each share against "intensity", "height" or "time".

    Pixels count where the full or the conventional result has rain or echo.
    """
    if against == "height":
        return mean_shares(parts).drop(list(VARIABLES))
    wet = _wet(parts)
    shares = pd.DataFrame(parts["contribution"].values[:, wet].T, columns=list(VARIABLES))
    if against == "time":
        key = parts["lead" if "lead" in parts.coords else "time"].values[wet.nonzero()[0]]
    else:
        edges = _CLASSES[parts.attrs["target"]]
        labels = [*(f"{a:g}–{b:g}" for a, b in pairwise(edges)), f"≥ {edges[-1]:g}"]
        key = pd.cut(parts["conventional"].values[wet], [*edges, np.inf], False, labels)
    groups = {"mean": shares, "size": shares.abs()}
    return pd.concat({n: g.groupby(key, observed=True).mean() for n, g in groups.items()}, axis=1)


def labels(result: xr.Dataset) -> dict[str, Any]:
    """Who made a result, and what to mind in it."""
    warnings = {
        "This case is simulated.": is_simulated(result),
        "Its times are placeholders.": not has_real_times(result),
    }
    return {
        "model": result.attrs["model"],
        "model_title": result.attrs["model_title"],
        "simulated": is_simulated(result),
        "notes": [text for text, holds in warnings.items() if holds] + assumptions(result),
    }


def rain_by_scan(rain: xr.Dataset) -> pd.DataFrame:
    """For each scan of `estimate_rain`: the wet area, its mean rate, and the peak."""
    pixel_km2, rows = Grid.of(rain).pixel_km ** 2, []
    for time, frame in zip(rain["time"].values, rain["rain_rate"].values, strict=True):
        wet = pd.Series(frame[frame >= _WET["rain"]], dtype=float)
        rows.append((time, round(len(wet) * pixel_km2), wet.mean(), wet.max()))
    return pd.DataFrame(rows, columns=["time", "wet_km2", "mean_mm_h", "peak_mm_h"])


def graph_sentence(model: "CausalModel") -> str:
    if not model.is_fitted:
        return "There is too little echo up to the issue time to look for causes."
    drivers = [
        f"{node.variable} ({level_name(node.height_km)})"
        for node in model.history.nodes
        if node.variable in VARIABLES and node in model.drivers_of_zh()
    ]
    found = f"ZH is driven by {', '.join(drivers)}" if drivers else "Neither ZDR nor KDP drives ZH"
    reach = f"{model.radius.pixels * model.history.pixel_km:.2g} km"
    basis = "" if model.radius.linked_pixels else ", the least, as no radius passes both measures"
    return f"{found}. The graph has {len(model.links)} links; neighbours reach {reach}{basis}."


def extremes_sentence(extremes: "Extremes") -> str:
    tail, count = extremes.tail, len(extremes.peaks)
    if tail is None:
        return f"No tail is fitted. {extremes.declined}"
    an_hour = count * 60 / extremes.minutes
    level = 5 * np.ceil(tail.size_dbz(an_hour) / 5)
    chance = 1 - np.exp(-an_hour * tail.chance_over(level))
    return (
        f"{count} cells reached {extremes.threshold_dbz:g} dBZ in {extremes.minutes:.0f} minutes "
        f"(shape {tail.shape:.2f}, scale {tail.scale_db:.1f} dB). If the storm stays as it is, the "
        f"next hour's strongest reaches about {tail.size_dbz(an_hour):.0f} dBZ, and the chance of "
        f"{level:g} dBZ is {f'{100 * chance:.0f}' if chance >= 0.01 else 'under 1'} %."
    )
