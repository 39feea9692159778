"""Each satellite model's MSE beside extrapolation's, plain and blurred, event by event.

    python benchmarks/satellite_skill.py $DATA/cases/satellite test

The blur grows with the lead, at the rate that has the lowest MSE on the validation split.
"""

import sys
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial

import numpy as np
import pandas as pd
import xarray as xr
from scipy.ndimage import gaussian_filter

import nowcast
from nowcast.case import read_frames
from nowcast.forecasting.registry import list_models
from nowcast.io.folders import case_entries
from nowcast.verification.contingency import THRESHOLDS
from nowcast.verification.schedule import issue_times

Method = Callable[[xr.Dataset, np.datetime64], np.ndarray]
BLUR_RATES_PX = (0.5, 0.75, 1.0, 1.5, 2.0, 3.0)
AREAS = [f"{side} {kelvin}" for kelvin in THRESHOLDS["satellite"] for side in ("said", "seen")]


def model(name: str, case: xr.Dataset, issued: np.datetime64) -> np.ndarray:
    return read_frames(nowcast.forecast(case, name, issued))


def blurred(rate_px: float, case: xr.Dataset, issued: np.datetime64) -> np.ndarray:
    frames = model("extrapolation", case, issued)
    for step, frame in enumerate(frames, 1):
        known = ~np.isnan(frame)
        layers = np.stack([np.nan_to_num(frame), known])
        total, weight = gaussian_filter(layers, rate_px * step, axes=(1, 2))
        frame[known] = total[known] / weight[known]
    return frames


def sums(folder: str, split: str, methods: Mapping[str, Method]) -> pd.DataFrame:
    found: dict[tuple[str, str], np.ndarray] = defaultdict(lambda: np.zeros(2 + len(AREAS)))
    for entry in case_entries(folder, split):
        case = nowcast.open_case(entry.path)
        for issued in issue_times(case):
            index = int(np.searchsorted(case["time"].values, issued))
            truth = read_frames(case, range(index + 1, index + 6))
            for name, method in methods.items():
                pair = np.stack([method(case, issued), truth])
                pair = pair[:, ~np.isnan(pair).any(0)]
                cold = [(side <= k).sum() for k in THRESHOLDS["satellite"] for side in pair]
                squared = np.square(pair[0] - pair[1]).sum(dtype=float)
                found[entry.event, name] += [squared, pair.shape[1], *cold]
    return pd.DataFrame(found, index=["squared", "pixels", *AREAS]).T


def main(folder: str, split: str) -> None:
    blurs = {f"blurred {rate} px a step": partial(blurred, rate) for rate in BLUR_RATES_PX}
    best = sums(folder, "validation", blurs).groupby(level=1)["squared"].sum().idxmin()
    models = {m.name: partial(model, m.name) for m in list_models("satellite")}
    found = sums(folder, split, {**models, str(best): blurs[str(best)]})
    by_event = {event: rows.droplevel(0) for event, rows in found.groupby(level=0)}
    for event, rows in {**by_event, "all": found.groupby(level=1, sort=False).sum()}.items():
        table = pd.DataFrame({"MSE": rows["squared"] / rows["pixels"]})
        table["of extrapolation's"] = table["MSE"] / table["MSE"]["extrapolation"]
        for kelvin in THRESHOLDS["satellite"]:
            table[f"area <= {kelvin} K"] = rows[f"said {kelvin}"] / rows[f"seen {kelvin}"]
        print(table.rename_axis(str(event)).round(3).to_string(), end="\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
