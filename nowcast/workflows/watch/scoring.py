"""Running scores: each scan checks the forecasts that were made for its time."""

from collections.abc import Mapping, Sequence

import numpy as np
import xarray as xr

from nowcast.case import is_simulated, kind_of, main_variable, read_frames
from nowcast.forecasting.registry import Model
from nowcast.verification.contingency import OUTCOMES, THRESHOLDS, categorical_scores, count
from nowcast.verification.pooling import mean_defined
from nowcast.verification.schedule import matching_scans
from nowcast.verification.tables import threshold_label
from nowcast.workflows.watch.archive import Archive
from nowcast.workflows.watch.inbox import as_time, times_of
from nowcast.workflows.watch.ledger import Record


def count_against(
    seen: xr.Dataset, records: Mapping[int, Record], archive: Archive, models: Sequence[Model]
) -> dict[str, list[list[list[int]]]]:
    """`Record.counts` for the last scan. An issue time counts for all the models or for none."""
    truth, kind, counts = read_frames(seen, [-1])[0], kind_of(seen), {}
    wanted = np.array([as_time(times_of(seen)[-1])])
    for issue, record in sorted(records.items()):
        if not record.valid_times or record.step_minutes is None:
            continue
        valid = np.array(record.valid_times, "datetime64[ns]")
        (step,) = matching_scans(valid, wanted, record.step_minutes)
        found = [archive.read(model.name, issue, step) for model in models] if step >= 0 else []
        said = [each[main_variable(each)].values for each in found if each is not None]
        if len(said) == len(models) and all(frame.shape == truth.shape for frame in said):
            # Cloud has no neutral value to stand where the issue scan had no data.
            scored = truth if kind == "radar" else np.where(np.isnan(said[0]), np.nan, truth)
            counts[str(step)] = [count(f, scored, THRESHOLDS[kind], kind).tolist() for f in said]
    return counts


def running_scores(
    seen: xr.Dataset, records: Mapping[int, Record], models: Sequence[Model]
) -> xr.Dataset | None:
    """Counts pooled over the scans, and their scores, over model, threshold and lead."""
    checked = [record for _, record in sorted(records.items()) if record.counts]
    if not checked:
        return None
    kind = models[0].kind
    steps = 1 + max(int(step) for record in checked for step in record.counts)
    pooled = np.zeros((len(models), len(THRESHOLDS[kind]), steps, len(OUTCOMES)), int)
    for record in checked:
        for step, counts in record.counts.items():
            pooled[:, :, int(step)] += counts
    found = categorical_scores(pooled) | dict(
        zip(OUTCOMES, np.moveaxis(pooled, -1, 0), strict=True)
    )
    coords = {
        "model": [model.name for model in models],
        "threshold": np.array(THRESHOLDS[kind], float),
        "lead": np.arange(1, steps + 1) * (checked[-1].step_minutes or 1),
        "title": ("model", [model.title for model in models]),
        "colour": ("model", [model.colour for model in models]),
        "trained_on": ("model", [model.was_trained_on(seen) for model in models]),
    }
    attrs = {"kind": kind, "scans": len(checked), "simulated": int(is_simulated(seen))}
    variables = {name: (("model", "threshold", "lead"), values) for name, values in found.items()}
    return xr.Dataset(variables, coords, attrs)


def score_lines(scores: xr.Dataset) -> dict[str, str]:
    """For each model: CSI averaged over the leads so far, and bias, at each threshold."""
    counts = np.stack([scores[name].values for name in OUTCOMES], -1)
    csi = mean_defined(scores["csi"].values)
    bias = categorical_scores(counts.sum(2), ["bias"])["bias"]
    scope = f"{scores.attrs['scans']} scan(s), to +{float(scores['lead'][-1]):.0f} min"
    levels = [threshold_label(level, scores) for level in scores["threshold"].values]
    return {
        str(name): f"{name} on {scope}: "
        + "; ".join(
            f"{level} CSI {value:.2f}, bias {ratio:.2f}".replace("nan", "–")
            for level, value, ratio in zip(levels, csi[row], bias[row], strict=True)
        )
        for row, name in enumerate(scores["model"].values)
    }
