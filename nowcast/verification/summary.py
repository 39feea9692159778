"""From tallies to scores. Sums are pooled first and divided last."""

import numpy as np
import xarray as xr

from nowcast.case import Kind
from nowcast.verification.contingency import OUTCOMES, UNITS, categorical_scores
from nowcast.verification.continuous import KELVIN_RANGE, psnr_db
from nowcast.verification.pooling import mean_defined
from nowcast.verification.schedule import HEADLINE_STEPS

# As headline figures, these are means of each step's score; the rest pool all the steps.
_MEAN_OF_STEPS = ("csi", "pod", "far", "ets", "hss")


def summarise(pooled: xr.Dataset, kind: Kind, curves: xr.Dataset | None = None) -> xr.Dataset:
    """Every score of tallies pooled over forecasts, which lie over model and lead step.

    The scores by lead come from `curves` if given: the same tallies binned in minutes.
    """
    first_steps = pooled.isel(lead=slice(HEADLINE_STEPS[kind]))
    by_step = _categorical(first_steps)[list(_MEAN_OF_STEPS)]
    headline = _scores(_over_leads(first_steps), kind).assign(
        by_step.reduce(mean_defined, "lead").data_vars
    )
    headline = headline.rename({name: f"headline_{name}" for name in headline.data_vars})
    by_lead = _scores(pooled if curves is None else curves, kind)
    parts = [by_lead, headline, _reliability(pooled), _by_scale(pooled)]
    scores = xr.merge(parts, compat="override", join="exact", combine_attrs="drop")
    scores["lead"].attrs["units"] = "min"
    scores["threshold"].attrs["units"] = UNITS[kind]
    return scores.transpose("model", "threshold", ...).assign_attrs(kind=kind)


def _over_leads(pooled: xr.Dataset) -> xr.Dataset:
    return pooled.drop_dims("scale_lead", errors="ignore").sum("lead")


def _share(top: xr.DataArray, bottom: xr.DataArray) -> xr.DataArray:
    return top / bottom.where(bottom != 0)


def _categorical(pooled: xr.Dataset) -> xr.Dataset:
    counts = pooled["counts"].transpose(..., "outcome")
    like = counts.isel(outcome=0, drop=True)
    found = categorical_scores(counts.values)
    found |= {name: counts.values[..., index] for index, name in enumerate(OUTCOMES)}
    return xr.Dataset({name: (like.dims, values) for name, values in found.items()}, like.coords)


def _scores(pooled: xr.Dataset, kind: Kind) -> xr.Dataset:
    scores, pixels = _categorical(pooled), pooled["pixels"]
    found = {
        "mae": _share(pooled["absolute_error"], pixels),
        "mse": _share(pooled["squared_error"], pixels),
    }
    if kind == "satellite":
        found["mae_scaled"] = found["mae"] / KELVIN_RANGE
        found["mse_scaled"] = found["mse"] / KELVIN_RANGE**2
        found["psnr"] = xr.apply_ufunc(psnr_db, found["mse"])
        found["ssim"] = _share(pooled["similarity"], pooled["similarity_windows"])
    if "brier" in pooled:
        base_rate = _share(scores["hits"] + scores["misses"], pixels)
        found["brier"] = _share(pooled["brier"], pixels)
        found["brier_skill"] = 1 - _share(found["brier"], base_rate * (1 - base_rate))
    if "crps" in pooled:
        found["crps"] = _share(pooled["crps"], pixels)
    return scores.assign(found)


def _reliability(pooled: xr.Dataset) -> xr.Dataset:
    if "reliability" not in pooled:
        return xr.Dataset()
    forecasts, chance, events = pooled["reliability"].sum("lead").transpose("reliability_part", ...)
    return xr.Dataset(
        {
            "forecasts_in_class": forecasts,
            "mean_probability": _share(chance, forecasts),
            "observed_frequency": _share(events, forecasts),
        }
    )


def _by_scale(pooled: xr.Dataset) -> xr.Dataset:
    if "fractions" not in pooled:
        return xr.Dataset()
    agreement, reference = pooled["fractions"].transpose("fraction_part", ...)
    found = {"fss": _share(agreement, reference)}
    for name in ("power", "member_power", "observed_power"):
        if name in pooled:
            found[name] = _share(pooled[name], pooled["spectra"])
    found["observed_power"] = found["observed_power"].isel(model=0, drop=True)
    return xr.Dataset(found)


def headline_csi(counts: np.ndarray) -> np.ndarray:
    """The mean over steps of CSI, for counts (..., step, threshold, outcome)."""
    return mean_defined(categorical_scores(counts, ["csi"])["csi"], -2)
