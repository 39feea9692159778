"""Scores as tables, for the page, the command and CSV."""

import pandas as pd
import xarray as xr

from nowcast.case import Kind
from nowcast.verification.contingency import UNITS

LABELS = {
    "csi": "CSI",
    "bias": "Bias",
    "pod": "POD",
    "far": "FAR",
    "ets": "ETS",
    "hss": "HSS",
    "mse": "MSE",
    "mae": "MAE",
    "mse_scaled": "MSE, 0 to 1",
    "mae_scaled": "MAE, 0 to 1",
    "psnr": "PSNR",
    "ssim": "SSIM",
    "crps": "CRPS",
    "brier_skill": "Brier skill",
}
MEANINGS = {
    "csi": "Critical success index: hits over hits, misses and false alarms. 1 is perfect.",
    "bias": "Bias: forecast area over observed area. Above 1 is too much, below 1 too little.",
    "pod": "Probability of detection: the share of the observed area that was forecast.",
    "far": "False alarm ratio: the share of the forecast area where nothing came. 0 is perfect.",
    "ets": "Equitable threat score: CSI less the hits that chance would give.",
    "hss": "Heidke skill score: correct pixels beyond those that chance would give.",
    "mse": "Mean squared error. It rewards blur, so read it beside the spectrum.",
    "mae": "Mean absolute error.",
    "mse_scaled": "Mean squared error with 310 K as 0 and 185 K as 1.",
    "mae_scaled": "Mean absolute error with 310 K as 0 and 185 K as 1.",
    "psnr": "Peak signal-to-noise ratio over a range of 125 K. Higher is better.",
    "ssim": "Structural similarity in windows of 7 by 7 pixels. 1 is perfect.",
    "crps": "Continuous ranked probability score. Lower is better; without members it is MAE.",
    "brier_skill": "Skill of the probabilities over always forecasting the sample's own rate.",
}


def label(name: str, scores: xr.Dataset) -> str:
    """A score's name with its units."""
    field = UNITS[scores.attrs["kind"]]
    units = {"mse": f"{field}²", "mae": field, "crps": field, "psnr": "dB"}.get(name)
    return f"{LABELS[name]} ({units})" if units else LABELS[name]


def threshold_label(threshold: float, scores: xr.Dataset) -> str:
    kind = scores.attrs["kind"]
    return f"{'≥' if kind == 'radar' else '≤'} {threshold:g} {UNITS[kind]}"


def ranking(scores: xr.Dataset) -> pd.DataFrame:
    """Headline figures, best model first, indexed by model name. Bias stands beside each CSI."""
    radar = scores.attrs["kind"] == "radar"
    columns = {"Rank": scores["rank"], "Model": scores["title"]}
    columns["Mean CSI" if radar else label("mse", scores)] = scores["merit"]
    if "gain" in scores:
        columns["Gain"] = scores["gain"]
        if scores["gain_high"].notnull().any():
            columns["± 95 %"] = scores["gain_high"] - scores["gain"]
    for threshold in scores["threshold"].values:
        for name in ("csi", "bias"):
            values = scores[f"headline_{name}"].sel(threshold=threshold)
            columns[f"{LABELS[name]} {threshold:g}"] = values
    for name in ("mse", "mae", "crps") if radar else ("mae", "mse_scaled", "psnr", "ssim", "crps"):
        if f"headline_{name}" in scores:
            columns[label(name, scores)] = scores[f"headline_{name}"]
    table = pd.DataFrame({name: values.values for name, values in columns.items()})
    table = table.set_index(scores["model"].to_index()).sort_values("Rank", kind="stable")
    return table if scores["merit"].notnull().any() else table.drop(columns="Rank")


def decimals(column: str, kind: Kind = "radar") -> int:
    """How many decimals a column of `ranking` deserves."""
    if kind == "satellite" and column in ("Gain", "± 95 %"):
        return 1
    if column.startswith(("MSE,", "MAE,")):
        return 4
    return {"MSE": 1, "MAE": 2, "Bias": 2, "PSNR": 2, "Rank": 0}.get(column.split()[0], 3)


def by_lead(scores: xr.Dataset) -> pd.DataFrame:
    """One row for each model, threshold and lead, with the counts behind the scores."""
    names = [
        name for name, values in scores.data_vars.items() if {"model", "lead"} <= {*values.dims}
    ]
    table = scores[names].reset_coords(drop=True).to_dataframe(["model", "threshold", "lead"])
    table = table.reset_index().rename(columns={"lead": "lead_minutes"})
    return table.assign(
        simulated=bool(scores.attrs["simulated"]),
        trained_on_case=table["model"].map(scores["trained_on"].to_series().astype(bool)),
    )


def describe(scores: xr.Dataset) -> list[str]:
    """What was scored, then any label that must go wherever the scores do."""
    counted = [(scores.attrs.get(f"{noun}s"), noun) for noun in ("event", "case", "forecast")]
    lines = [", ".join(f"{n} {noun}{'s' * (int(n) != 1)}" for n, noun in counted if n)]
    if scores.attrs["simulated"]:
        lines.append("Simulated data: these scores say nothing about real storms.")
    if trained := scores["title"].values[scores["trained_on"].values.astype(bool)].tolist():
        lines.append(f"Trained on this data, so flattered by it: {', '.join(trained)}.")
    return lines
