"""Did it help? A contribution is a change; only truth can say whether it was for the better."""

from dataclasses import asdict, dataclass

import numpy as np
import xarray as xr

from nowcast.case import until
from nowcast.dualpol.estimators.registry import ZH_ALONE_TITLE, get_estimator
from nowcast.dualpol.rain import RainSource
from nowcast.geo.grid import Grid
from nowcast.simulate.dualpol import TRUE_RAIN
from nowcast.verification.bootstrap import interval

BLOCK_KM = 32
_FEWEST_BLOCKS = 5
NO_TRUTH = {
    "rain": "Whether they helped is unknown: that takes rain gauges.",
    "nowcast": "Whether they helped is unknown: the case has no scans after the issue time.",
}


@dataclass(frozen=True)
class Gain:
    """Mean absolute errors with ZDR and KDP and without, and the 95 % limits of the difference."""

    mae: float
    mae_zh_alone: float
    low: float
    high: float
    blocks: int
    units: str
    zh_alone_title: str

    @property
    def verdict(self) -> str:
        if not self.blocks:
            return "Nothing to score"
        if self.low > 0:
            return "They helped"
        return "They hurt" if self.high < 0 else "No detectable gain"

    @property
    def sentence(self) -> str:
        if not self.blocks:
            return f"{self.verdict}: there is no echo in the truth or in either result."
        limits = f"95 % interval of the gain {self.low:+.2f} to {self.high:+.2f}"
        if np.isnan(self.low):
            limits = "too few for an interval"
        return (
            f"{self.verdict}: MAE {self.mae:.2f} {self.units} with ZDR and KDP, against "
            f"{self.mae_zh_alone:.2f} for {self.zh_alone_title} "
            f"({self.blocks} blocks; {limits})."
        )

    def as_dict(self) -> dict[str, object]:
        return {"verdict": self.verdict, **asdict(self)}


@dataclass(frozen=True)
class Check:
    """`error_saved` is |conventional - truth| - |full - truth|: positive where they helped."""

    truth: xr.DataArray
    error_saved: xr.DataArray
    gain: Gain

    @property
    def nbytes(self) -> int:
        return self.truth.nbytes + self.error_saved.nbytes


def paired_gain(
    full: np.ndarray,
    zh_alone: np.ndarray,
    truth: np.ndarray,
    block: np.ndarray,
    units: str,
    zh_alone_title: str,
) -> Gain:
    """Bootstrap whole blocks, over the points where the truth or either result isn't zero."""
    scored = np.maximum(np.maximum(full, zh_alone), truth) > 0
    members = np.unique(np.broadcast_to(block, scored.shape)[scored], return_inverse=True)[1]
    errors = (np.abs(result - truth)[scored] for result in (full, zh_alone))
    sums = np.stack([np.bincount(members, weights) for weights in (*errors, None)], axis=1)
    if not len(sums):
        return Gain(np.nan, np.nan, np.nan, np.nan, 0, units, zh_alone_title)
    mae, mae_zh_alone = sums[:, :2].sum(axis=0) / sums[:, 2].sum()
    low = high = np.nan
    if len(sums) >= _FEWEST_BLOCKS:
        limits = interval(lambda pooled: (pooled[:, 1] - pooled[:, 0]) / pooled[:, 2], sums)
        low, high = float(limits.low), float(limits.high)
    return Gain(float(mae), float(mae_zh_alone), low, high, len(sums), units, zh_alone_title)


def block_of(grid: Grid) -> np.ndarray:
    """Each pixel's square of 32 km. A square counts once, with all its times."""
    side = max(round(BLOCK_KM / grid.pixel_km), 1)
    row, column = np.indices(grid.shape) // side
    return row * grid.shape[1] + column


def did_it_help(case: xr.Dataset, parts: xr.Dataset) -> Check | None:
    """Check the result of `contributions` against the later scans, or against known rain.

    None where the case holds no truth for it.
    """
    found = (_rain if parts.attrs["target"] == "rain" else _nowcast)(case, parts)
    if found is None:
        return None
    truth, zh_alone, title = found
    full = parts["full"]
    block = block_of(Grid.of(case))
    return Check(
        full.copy(data=truth),
        abs(parts["conventional"] - truth) - abs(full - truth),
        paired_gain(full.values, zh_alone, truth, block, parts.attrs["units"], title),
    )


def _rain(case: xr.Dataset, parts: xr.Dataset) -> tuple[np.ndarray, np.ndarray, str] | None:
    if TRUE_RAIN not in case:
        return None
    times, stated = parts["time"].values, parts.attrs
    source = RainSource(until(case, times[-1]), stated.get("band"), stated["melting_level_km"])
    estimator = get_estimator(stated["model"], source.band)
    scans = np.searchsorted(case["time"].values, times).tolist()
    zh_alone = np.stack([estimator.rain_from_zh_alone(inputs) for inputs in source.inputs(scans)])
    return case[TRUE_RAIN].isel(time=scans).values, zh_alone, estimator.zh_alone_title


def _nowcast(case: xr.Dataset, parts: xr.Dataset) -> tuple[np.ndarray, np.ndarray, str] | None:
    from nowcast.dualpol.causal import forecast

    model = forecast.causal_model(case, parts["issue_time"].data[()], zh_alone=True)
    truth = np.fmax.reduce(forecast.observed_levels(case, model.history), axis=0)
    if np.isnan(truth).all():
        return None
    with_extremes = parts.attrs["model"] == "causal-extremes"
    intervention = forecast.extremes_intervention(model) if with_extremes else None
    moving = forecast.forecast_levels(model, intervention=intervention).max(axis=0)
    return truth, forecast.on_the_ground(model.history, moving), ZH_ALONE_TITLE
