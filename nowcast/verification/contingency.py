"""Hits, misses, false alarms and correct negatives, and the scores that follow from them."""

from collections.abc import Iterable, Sequence

import numpy as np
import xarray as xr

from nowcast.case import Kind

THRESHOLDS: dict[Kind, tuple[float, ...]] = {"radar": (25, 35, 45), "satellite": (241, 221)}
UNITS: dict[Kind, str] = {"radar": "dBZ", "satellite": "K"}
OUTCOMES = ("hits", "misses", "false_alarms", "correct_negatives")

# Our name for each score: the `scores` library's.
CATEGORICAL = {
    "csi": "threat_score",
    "pod": "probability_of_detection",
    "far": "false_alarm_ratio",
    "ets": "equitable_threat_score",
    "hss": "heidke_skill_score",
    "bias": "frequency_bias",
}


def exceeds(values: np.ndarray, threshold: float, kind: Kind) -> np.ndarray:
    """Where the event holds: echo at least this strong, or tops at least this cold. NaN is not."""
    return values >= float(threshold) if kind == "radar" else values <= float(threshold)


def count_events(said: np.ndarray, seen: np.ndarray, total: int | None = None) -> np.ndarray:
    """The four `OUTCOMES` of two boolean arrays, of whose elements `total` are scored."""
    hits = np.count_nonzero(said & seen)
    misses, false_alarms = np.count_nonzero(seen) - hits, np.count_nonzero(said) - hits
    rest = (said.size if total is None else total) - hits - misses - false_alarms
    return np.array([hits, misses, false_alarms, rest])


def count(
    forecast: np.ndarray, observed: np.ndarray, thresholds: Sequence[float], kind: Kind = "radar"
) -> np.ndarray:
    """Counts (threshold, outcome) over the observed pixels. A NaN forecast says no event."""
    scored = ~np.isnan(observed)
    total = int(np.count_nonzero(scored))
    return np.array(
        [
            count_events(exceeds(forecast, t, kind) & scored, exceeds(observed, t, kind), total)
            for t in thresholds
        ]
    )


def categorical_scores(
    counts: np.ndarray, names: Iterable[str] = tuple(CATEGORICAL)
) -> dict[str, np.ndarray]:
    """Scores of counts shaped (..., outcome). A division by zero is NaN."""
    from scores.categorical import BasicContingencyManager

    hits, misses, false_alarms, negatives = map(
        xr.DataArray, np.moveaxis(np.asarray(counts, float), -1, 0)
    )
    table = BasicContingencyManager(
        {
            "tp_count": hits,
            "fn_count": misses,
            "fp_count": false_alarms,
            "tn_count": negatives,
            "total_count": hits + misses + false_alarms + negatives,
        }
    )
    found = {name: getattr(table, CATEGORICAL[name])().values for name in names}
    return {name: np.where(np.isfinite(value), value, np.nan) for name, value in found.items()}
