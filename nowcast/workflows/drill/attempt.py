"""One trainee's run through a drill. The clock only goes forward, and the end is final."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nowcast.case import MINUTE, as_utc
from nowcast.errors import InputError
from nowcast.geo.grid import Grid
from nowcast.verification.area import area_mask
from nowcast.workflows.drill.definition import Exercise

MAX_NAME, MAX_WARNINGS, MAX_CORNERS = 80, 500, 500


@dataclass(frozen=True)
class StormWarning:
    """In force after `issued`, up to and including `ends`. Corners are x and y in metres."""

    corners: tuple[tuple[float, float], ...]
    threshold_dbz: float
    issued: np.datetime64
    ends: np.datetime64

    def covers(self, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        import shapely

        return shapely.intersects_xy(shapely.Polygon(self.corners), x, y)


@dataclass(frozen=True)
class Attempt:
    """`token` names the attempt, so that two trainees of one name stay apart."""

    token: str
    owner: str
    name: str
    began: np.datetime64  # by the wall clock
    clock: np.datetime64
    warnings: tuple[StormWarning, ...] = ()
    finished: bool = False

    def __post_init__(self) -> None:
        if not 0 < len(self.name) <= MAX_NAME:
            raise InputError(f"Enter a name of up to {MAX_NAME} characters.")

    @property
    def in_force(self) -> dict[int, StormWarning]:
        """By their numbers, which count from 1 and never change."""
        return {n: each for n, each in enumerate(self.warnings, 1) if each.ends > self.clock}

    def advanced(self, exercise: Exercise) -> "Attempt":
        """At the next scan. The last one ends the drill."""
        if self.finished:
            return self
        clock = exercise.times[np.searchsorted(exercise.times[:-1], self.clock, "right")]
        return replace(self, clock=clock, finished=bool(clock == exercise.times[-1]))

    def ended(self, exercise: Exercise) -> "Attempt":
        """Run to the end without another warning."""
        return replace(self, clock=exercise.times[-1], finished=True)

    def warned(
        self, exercise: Exercise, corners: np.ndarray, threshold_dbz: float, minutes: float
    ) -> "Attempt":
        if self.finished:
            raise InputError("The drill is over, so it takes no more warnings.")
        if len(self.warnings) >= MAX_WARNINGS or len(corners) > MAX_CORNERS:
            raise InputError(f"A drill takes {MAX_WARNINGS} warnings of {MAX_CORNERS} corners.")
        outline = tuple((float(x), float(y)) for x, y in corners)
        area_mask(Grid.of(exercise.case), outline)  # refuses one that is off the map
        ends = min(self.clock + round(minutes) * MINUTE, exercise.times[-1])
        issued = StormWarning(outline, float(threshold_dbz), self.clock, ends)
        return replace(self, warnings=(*self.warnings, issued))

    def cancelled(self, number: int) -> "Attempt":
        """The warning ends now. One cancelled at the scan of its issue never counts."""
        if number not in self.in_force:
            return self
        warnings = list(self.warnings)
        warnings[number - 1] = replace(warnings[number - 1], ends=self.clock)
        return replace(self, warnings=tuple(warnings))

    def to_json(self) -> dict[str, Any]:
        warnings = [
            vars(each) | {"issued": str(each.issued), "ends": str(each.ends)}
            for each in self.warnings
        ]
        times = {"began": str(self.began), "clock": str(self.clock)}
        return vars(self) | times | {"warnings": warnings}

    @classmethod
    def from_json(cls, document: Mapping[str, Any]) -> "Attempt":
        try:
            warnings = tuple(
                StormWarning(
                    tuple((x, y) for x, y in each["corners"]),
                    each["threshold_dbz"],
                    as_utc(each["issued"]),
                    as_utc(each["ends"]),
                )
                for each in document["warnings"]
            )
            times = {name: as_utc(document[name]) for name in ("began", "clock")}
            return cls(**{**document, **times, "warnings": warnings})
        except (KeyError, TypeError, ValueError) as error:
            raise InputError("This attempt's file is damaged; start the drill again.") from error
