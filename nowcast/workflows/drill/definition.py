"""What an instructor writes down, and that joined with its case."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.caching import kept_property
from nowcast.case import MINUTE, as_utc, kind_of, step_minutes, until
from nowcast.errors import InputError
from nowcast.simulate.catalogue import EMBEDDED
from nowcast.workflows.storm_reports import reports_as_json, reports_from_json

FORMAT_VERSION = 1
DEFAULT_THRESHOLDS_DBZ = (45.0, 35.0)
LONGEST_WARNING_MINUTES = 60
MAX_TITLE, MAX_TEXT, MAX_THRESHOLDS, MAX_SCANS = 100, 10_000, 4, 360

_PERIODS_MINUTES = (15, 30, 45, LONGEST_WARNING_MINUTES)
_USUAL_HISTORY_SCANS, _USUAL_MINUTES = 10, 120


@dataclass(frozen=True, eq=False)
class Drill:
    """`case` names an embedded case; without one, the scans are stored beside the drill."""

    title: str
    start: np.datetime64
    end: np.datetime64
    thresholds_dbz: tuple[float, ...] = DEFAULT_THRESHOLDS_DBZ
    briefing: str = ""
    debrief_points: tuple[str, ...] = ()
    case: str | None = None
    reports: pd.DataFrame = field(default_factory=reports_from_json)
    time_zone: str | None = None

    def __post_init__(self) -> None:
        if not 0 < len(self.title.strip()) <= MAX_TITLE:
            raise InputError(f"A drill needs a title of up to {MAX_TITLE} characters.")
        if max(len(self.briefing), sum(map(len, self.debrief_points))) > MAX_TEXT:
            raise InputError(f"A briefing or a debrief may have up to {MAX_TEXT:,} characters.")
        levels = self.thresholds_dbz
        if not (0 < len(levels) <= MAX_THRESHOLDS and all(5 <= dbz <= 75 for dbz in levels)):
            raise InputError(f"A drill needs 1 to {MAX_THRESHOLDS} thresholds of 5 to 75 dBZ.")
        if self.case is not None and self.case not in EMBEDDED:
            raise InputError(f"A drill's case is one of {', '.join(EMBEDDED)}, or comes with it.")

    def to_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "case": self.case,
            "start": str(np.datetime_as_string(self.start, "s")),
            "end": str(np.datetime_as_string(self.end, "s")),
            "thresholds_dbz": list(self.thresholds_dbz),
            "briefing": self.briefing,
            "debrief_points": list(self.debrief_points),
            "reports": reports_as_json(self.reports),
            "time_zone": self.time_zone,
        }

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> "Drill":
        levels = _entry(document, "thresholds_dbz", list, list(DEFAULT_THRESHOLDS_DBZ))
        if not all(isinstance(level, int | float) and abs(level) < 1000 for level in levels):
            raise InputError("The drill's 'thresholds_dbz' must be numbers, as in [45, 35].")
        return cls(
            _entry(document, "title", str),
            as_utc(_entry(document, "start", str)),
            as_utc(_entry(document, "end", str)),
            tuple(sorted(set(map(float, levels)), reverse=True)),
            _entry(document, "briefing", str, ""),
            tuple(map(str, _entry(document, "debrief_points", list, []))),
            _entry(document, "case", str, "") or None,
            reports_from_json(_entry(document, "reports", list, [])),
            _entry(document, "time_zone", str, "") or None,
        )


def _entry(document: Mapping[str, Any], name: str, kind: type, default: Any = None) -> Any:
    value = default if document.get(name) is None else document[name]
    if not isinstance(value, kind):
        raise InputError(f"The drill needs '{name}' as {'text' if kind is str else 'a list'}.")
    return value


def usual_period(case: xr.Dataset) -> tuple[np.datetime64, np.datetime64]:
    """Up to two hours, after enough scans for the models. Chosen by the times alone."""
    _check_playable(case)
    if case.sizes["time"] < 3:
        raise InputError("A drill needs a case of at least three scans.")
    times = case["time"].values
    start = times[max(1, min(_USUAL_HISTORY_SCANS - 1, (len(times) - 1) // 2))]
    later = times[times > start]
    return start, later[max(0, np.count_nonzero(later <= start + _USUAL_MINUTES * MINUTE) - 1)]


def _check_playable(case: xr.Dataset) -> None:
    if kind_of(case) != "radar":
        raise InputError("A drill needs a radar case.")
    if (step_minutes(case) or 0) > LONGEST_WARNING_MINUTES:
        raise InputError(f"A drill needs a scan at least every {LONGEST_WARNING_MINUTES} minutes.")


@dataclass(frozen=True, eq=False)
class Exercise:
    """A drill with its case. `name` is what a link calls it; a ready drill has no `owner`."""

    name: str
    drill: Drill
    case: xr.Dataset
    owner: str | None = None

    def __post_init__(self) -> None:
        _check_playable(self.case)
        times, slack = self.case["time"].values, self.step_minutes * MINUTE
        if self.drill.start < times[0] - slack or self.drill.end > times[-1] + slack:
            first, last = np.datetime_as_string(times[[0, -1]], "m")
            raise InputError(f"The drill must lie within its case, {first} to {last} UTC.")
        if not 1 < len(self.scans) <= MAX_SCANS:
            raise InputError(f"A drill must end 1 to {MAX_SCANS - 1} scans after it starts.")

    @kept_property
    def scans(self) -> range:
        """The case's scans that the clock stops at."""
        times = self.case["time"].values
        first, last = (int(abs(times - at).argmin()) for at in (self.drill.start, self.drill.end))
        return range(first, last + 1)

    @kept_property
    def times(self) -> np.ndarray:
        return self.case["time"].values[self.scans.start : self.scans.stop]

    @kept_property
    def step_minutes(self) -> float:
        return step_minutes(self.case) or 0

    @property
    def periods_minutes(self) -> list[int]:
        """How long a warning may last: at least until the next scan."""
        return [minutes for minutes in _PERIODS_MINUTES if minutes >= self.step_minutes]

    def seen(self, clock: np.datetime64) -> xr.Dataset:
        """All that a page may have of the case until the debrief.

        Its title and its notes on reading are left out too: they speak of the whole event.
        """
        past = until(self.case, clock)
        return past.assign_attrs(title=self.drill.title, assumptions="", skipped="")

    def reports_until(self, clock: np.datetime64) -> pd.DataFrame:
        return self.drill.reports[self.drill.reports["time"] <= clock]
