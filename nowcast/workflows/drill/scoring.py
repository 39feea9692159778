"""Warnings against what happened, by the same rules for cities and for area, for everyone.

An event is a hit if a warning was in force at its first scan, and a miss if not. From its first
warned scan a place is judged for as long as the longest warning: if the threshold never comes
while it is warned, that is one false alarm. So repeating a warning neither gains nor costs, and
keeping one up for hours costs once an hour.
"""

from dataclasses import dataclass

import numpy as np

from nowcast.case import MINUTE
from nowcast.verification.contingency import categorical_scores
from nowcast.workflows.drill.definition import LONGEST_WARNING_MINUTES
from nowcast.workflows.drill.truth import Truth
from nowcast.workflows.drill.warners import SLACK_MINUTES


@dataclass(frozen=True, eq=False)
class Record:
    """How one warner did at each place. `warned` is (scan, place), and the rest is (place,)."""

    warned: np.ndarray
    hits: np.ndarray
    misses: np.ndarray
    false_alarms: np.ndarray
    lead_minutes: np.ndarray  # summed over the hits, each since the unbroken warning began


def judge(warned: np.ndarray, truth: Truth) -> Record:
    minutes = (truth.times - truth.times[0]) / MINUTE
    hit, count = truth.onset & warned, warned.shape[1]
    warned_since, lead = np.zeros(count), np.zeros(count)
    for scan in range(1, len(minutes)):
        warned_since[~warned[scan - 1]] = minutes[scan - 1]
        lead[hit[scan]] += minutes[scan] - warned_since[hit[scan]]
    misses = (truth.onset & ~warned).sum(axis=0)
    return Record(warned, hit.sum(axis=0), misses, _false_alarms(warned, truth, minutes), lead)


def _false_alarms(warned: np.ndarray, truth: Truth, minutes: np.ndarray) -> np.ndarray:
    count = warned.shape[1]
    judged_until, unverified = np.full(count, -np.inf), np.zeros(count, bool)
    alarms = np.zeros(count, int)
    for scan in range(1, len(minutes)):
        judged = warned[scan] & truth.observed[scan]
        fresh = judged & (minutes[scan] > judged_until)
        alarms += fresh & unverified
        judged_until[fresh] = minutes[scan - 1] + LONGEST_WARNING_MINUTES + SLACK_MINUTES
        unverified = (unverified | fresh) & ~(judged & truth.reached[scan])
    return alarms + unverified


def summarise(record: Record, truth: Truth) -> dict[str, float]:
    """Scores for the cities (where the case has any) and by area. 0/0 is NaN."""
    places = truth.places
    scopes = {"city": places.cities} if places.city_names else {}
    scores: dict[str, float] = {}
    for scope, part in (scopes | {"area": places.area}).items():
        counts = [
            int(each[part].sum()) for each in (record.hits, record.misses, record.false_alarms)
        ]
        found = categorical_scores(np.array([*counts, 0]), ("pod", "far", "csi", "bias"))
        if scope == "city":
            scores |= dict(
                zip(("city_hits", "city_misses", "city_false_alarms"), counts, strict=True)
            )
        scores |= {f"{scope}_{name}": float(value) for name, value in found.items()}
        scores[f"{scope}_lead_minutes"] = ratio(record.lead_minutes[part].sum(), counts[0])
    observed = truth.observed[1:, places.area]
    warned = np.count_nonzero(record.warned[1:, places.area] & observed)
    scores["warned_km2"] = ratio(warned * places.km2_each, np.count_nonzero(observed.any(axis=1)))
    scores["warned_percent"] = ratio(100 * warned, np.count_nonzero(observed))
    return scores


def ratio(part: float | np.number, whole: float | np.number) -> float:
    return float(part / whole) if whole else np.nan


def outcome_map(record: Record, truth: Truth) -> np.ndarray:
    """In the codes of `colours.OUTCOME`. Where a place had several, a miss shows before a hit."""
    outcomes = [~truth.observed.any(axis=0), record.misses, record.hits, record.false_alarms]
    codes = np.select([each > 0 for each in outcomes], [np.nan, 2, 1, 3], 0)
    return truth.places.as_map(codes.astype(np.float32))
