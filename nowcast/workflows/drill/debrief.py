"""What a trainee learns at the end, and the table of a whole class."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from nowcast.caching import BoundedCache
from nowcast.case import MINUTE, is_simulated
from nowcast.figures.loop_views import hour_minute
from nowcast.forecasting.registry import Model
from nowcast.workflows.drill import warners
from nowcast.workflows.drill.attempt import Attempt, StormWarning
from nowcast.workflows.drill.definition import LONGEST_WARNING_MINUTES, Exercise
from nowcast.workflows.drill.scoring import Record, judge, ratio, summarise
from nowcast.workflows.drill.truth import QUIET_MINUTES, REACH_KM, Truth, truth_of

TRAINEE_COLOUR = "#ff4fd8"
_class_scores: BoundedCache[dict[str, float]] = BoundedCache(8, lambda scores: 2000)


@dataclass(frozen=True, eq=False)
class Entrant:
    """The trainee, a model or the baseline, judged at one threshold."""

    title: str
    colour: str
    record: Record
    scores: dict[str, float]


def _entrant(title: str, colour: str, warned: np.ndarray, truth: Truth) -> Entrant:
    record = judge(warned, truth)
    return Entrant(title, colour, record, summarise(record, truth))


def trainee(attempt: Attempt, truth: Truth) -> Entrant:
    return _entrant("You", TRAINEE_COLOUR, warners.by_trainee(attempt.warnings, truth), truth)


def rival(exercise: Exercise, model: Model, truth: Truth) -> Entrant:
    return _entrant(model.title, model.colour, warners.by_model(exercise, model, truth), truth)


def baseline(truth: Truth) -> Entrant:
    return _entrant("Warn everything", "#6f7785", warners.everything(truth), truth)


def verdict(you: Entrant, others: Sequence[Entrant], truth: Truth) -> str:
    """States the figures and names no winner: one storm is too few to rank on."""
    level, scores = f"{truth.threshold_dbz:g} dBZ", you.scores
    if not truth.onset.any():
        warned = f"You warned {scores['warned_km2']:,.0f} km² on average."
        return f"{level} reached no new place. {warned if you.record.warned.any() else ''}".strip()
    beside = ", ".join(f"{each.title} {each.scores['area_csi']:.2f}" for each in others)
    by_area = f"By area your CSI is {scores['area_csi']:.2f} ({beside})."
    if not truth.places.city_names:
        return by_area
    hits, events = scores["city_hits"], scores["city_hits"] + scores["city_misses"]
    alarms = _counted(scores["city_false_alarms"], "false alarm")
    if not events:
        return f"{level} reached no new city, and you had {alarms} at cities. {by_area}"
    lead = f", {scores['city_lead_minutes']:.0f} minutes ahead on average," if hits else ""
    arrivals = f"{hits} of {_counted(events, 'arrival')} of {level} at a city"
    return f"You warned of {arrivals}{lead} and had {alarms}. {by_area}"


def _counted(count: float, noun: str) -> str:
    return f"{count or 'no'} {noun}{'s' * (count != 1)}"


def score_table(entrants: Sequence[Entrant]) -> pd.DataFrame:
    return pd.DataFrame([{"who": each.title} | each.scores for each in entrants])


def notable_cities(entrants: Sequence[Entrant], truth: Truth) -> list[int]:
    """Those that the storm reached, in order of arrival, then those that anybody warned."""
    cities = truth.places.cities
    reached = truth.reached[:, cities]
    warned = np.any([each.record.warned[:, cities].any(axis=0) for each in entrants], axis=0)
    arrival = np.where(reached.any(axis=0), reached.argmax(axis=0), len(reached))
    order = np.argsort(arrival, kind="stable")
    return [int(city) for city in order if reached[:, city].any() or warned[city]]


def city_table(entrants: Sequence[Entrant], truth: Truth) -> pd.DataFrame:
    """A row for each notable city: the first entrant's scores, then everyone's outcome."""
    own, rows = entrants[0].record, []
    for city in notable_cities(entrants, truth):
        hits = own.hits[city]
        row = {
            "city": truth.places.city_names[city],
            "arrived": _arrivals(truth, city),
            "city_pod": ratio(hits, hits + own.misses[city]),
            "city_far": ratio(own.false_alarms[city], hits + own.false_alarms[city]),
            "city_lead_minutes": ratio(own.lead_minutes[city], hits),
        }
        rows.append(row | {each.title: _outcome(each.record, city) for each in entrants})
    return pd.DataFrame(rows)


def _arrivals(truth: Truth, city: int) -> str:
    times = [hour_minute(time) for time in truth.times[truth.onset[:, city]]]
    first = truth.reached[:, city].argmax()
    if truth.reached[first, city] and not truth.onset[first, city]:
        times.insert(0, "before the start")
    return ", ".join(times) or ("never" if truth.observed[:, city].any() else "no data")


def _outcome(record: Record, city: int) -> str:
    hits = record.hits[city]
    counts = {
        f"hit ({ratio(record.lead_minutes[city], hits):.0f} min)": hits,
        "missed": record.misses[city],
        "false alarm": record.false_alarms[city],
    }
    return ", ".join(word + f" ×{n}" * int(n > 1) for word, n in counts.items() if n) or "–"


def city_spans(entrants: Sequence[Entrant], truth: Truth) -> pd.DataFrame:
    """When each notable city was warned by each entrant, and (`who` empty) under the storm."""
    from nowcast.squall.verdict import runs_of

    lanes = [("", truth.reached), *((each.title, each.record.warned) for each in entrants)]
    times = truth.times
    spans = [
        # A warning runs from the scan before the first that it covers.
        (row, truth.places.city_names[city], who, times[first - bool(who)], times[last])
        for row, city in enumerate(notable_cities(entrants, truth))
        for who, flags in lanes
        for first, last in runs_of(flags[:, city])
    ]
    return pd.DataFrame(spans, columns=["row", "city", "who", "start", "end"])


def report_table(exercise: Exercise, warnings: Sequence[StormWarning]) -> pd.DataFrame:
    """The reports made during the drill, each with the lead of the first warning over it."""
    reports = exercise.reports_until(exercise.times[-1])
    reports = reports[reports["time"] > exercise.times[0]]
    times, lead = reports["time"].to_numpy(), np.full(len(reports), np.nan)
    for warning in warnings:
        inside = warning.covers(reports["x"].to_numpy(), reports["y"].to_numpy())
        inside &= (times > warning.issued) & (times <= warning.ends)
        lead = np.fmax(lead, np.where(inside, (times - warning.issued) / MINUTE, np.nan))
    return reports.assign(lead_minutes=lead)


def class_table(exercise: Exercise, attempts: Sequence[Attempt]) -> pd.DataFrame:
    """A row for each attempt and threshold. An attempt that is still running has no scores."""
    rows: list[dict[str, Any]] = []
    tries: Counter[tuple[str, str]] = Counter()
    for attempt in attempts:
        tries[attempt.owner, attempt.name] += 1
        about = {
            "name": attempt.name,
            "try": tries[attempt.owner, attempt.name],
            "began": attempt.began,
            "status": "finished" if attempt.finished else f"at {hour_minute(attempt.clock)}",
            "warnings": sum(each.ends > each.issued for each in attempt.warnings),
        }
        for level in exercise.drill.thresholds_dbz:
            scores = _finished_scores(exercise, attempt, level) if attempt.finished else {}
            rows.append(about | {"threshold_dbz": level} | scores)
    return pd.DataFrame(rows).assign(
        drill=exercise.drill.title, simulated=is_simulated(exercise.case)
    )


def _finished_scores(exercise: Exercise, attempt: Attempt, level: float) -> dict[str, float]:
    return _class_scores.get(
        (exercise.name, attempt.warnings, level),
        lambda: trainee(attempt, truth_of(exercise, level)).scores,
    )


def rules(exercise: Exercise) -> list[str]:
    """How warnings are judged, for the briefing and the debrief."""
    every = warners.scans_between_forecasts(exercise) * exercise.step_minutes
    longest = LONGEST_WARNING_MINUTES
    return [
        f"An event is the threshold arriving within {REACH_KM} km of a place that has been "
        f"without it for {QUIET_MINUTES} minutes. Every city is a place, and so is every pixel.",
        "It is a hit if a warning issued before that scan covers the place, and a miss if none "
        "does. Its lead runs from the start of the unbroken warning.",
        f"A warned place that the threshold doesn't reach is a false alarm, once in {longest} "
        "minutes. Warnings end with the drill, and count at lower thresholds too.",
        f"A model's forecast becomes a warning like this: every {every:.0f} minutes it sees the "
        f"scans so far, and warns every place within {REACH_KM} km of where it forecasts the "
        f"threshold in the next {longest} minutes. That replaces its last warning.",
        "Warn everything keeps the whole map warned from start to end. It misses nothing, so "
        "judge by CSI, FAR and the warned area as well as by POD.",
    ]
