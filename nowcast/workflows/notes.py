"""What one person has added to one case, kept in the data folder."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.case import TimeLike, as_utc, fingerprint, step_minutes
from nowcast.errors import InputError
from nowcast.figures.local_time import checked_zone, time_text
from nowcast.settings import data_dir
from nowcast.storage import read_json, write_json
from nowcast.verification.schedule import matching_scans
from nowcast.workflows.storm_reports import reports_as_json, reports_from_json

FORMAT_VERSION = 1
MAX_CHARACTERS = 100_000
MAX_MARKS = 40
_LOCK = threading.Lock()


@dataclass(frozen=True, eq=False)
class Notes:
    """`marks` are the marked frames' captions, by their times."""

    text: str = ""
    marks: Mapping[np.datetime64, str] = field(default_factory=dict)
    reports: pd.DataFrame = field(default_factory=reports_from_json)
    time_zone: str | None = None

    def __post_init__(self) -> None:
        if len(self.text) + sum(map(len, self.marks.values())) > MAX_CHARACTERS:
            raise InputError(f"A case's notes may be up to {MAX_CHARACTERS:,} characters long.")
        if len(self.marks) > MAX_MARKS:
            raise InputError(f"Up to {MAX_MARKS} frames of a case can be marked.")


def scan_time(case: xr.Dataset, time: TimeLike) -> np.datetime64:
    """The time of the scan that stands for this one, since only scans can be marked."""
    times, wanted = case["time"].values, as_utc(time)
    (index,) = matching_scans(times, np.array([wanted]), step_minutes(case) or 5)
    if index < 0:
        raise InputError(f"There is no scan at {time_text(wanted, dated=True)} to mark.")
    return times[index]


@dataclass(frozen=True)
class Notebook:
    """A case's notes on disk. They follow its content, so a copied or renamed file keeps them."""

    path: Path

    @classmethod
    def of(cls, case: xr.Dataset, owner: str = "local") -> "Notebook":
        return cls(data_dir() / "notes" / owner / f"{fingerprint(case)}.json")

    def read(self) -> Notes:
        if not self.path.exists():
            return Notes()
        stored = read_json(self.path, version=FORMAT_VERSION)
        try:
            return Notes(
                str(stored["text"]),
                {as_utc(time): str(caption) for time, caption in stored["marks"].items()},
                reports_from_json(stored["reports"]),
                stored["time_zone"] and checked_zone(stored["time_zone"]),
            )
        except (KeyError, AttributeError, InputError) as error:
            raise InputError(f"The notes in {self.path.name} are damaged.") from error

    def update(self, **changes: Any) -> None:
        """Replace these fields of the `Notes`, and leave the others as they are on disk."""
        self._change(lambda notes: replace(notes, **changes))

    def mark(self, time: TimeLike, caption: str | None = None) -> None:
        """Mark a frame. Without a caption, one that is marked already keeps its own."""
        at = as_utc(time)

        def marked(notes: Notes) -> Notes:
            text = notes.marks.get(at, "") if caption is None else caption
            return replace(notes, marks={**notes.marks, at: text})

        self._change(marked)

    def unmark(self, time: TimeLike) -> None:
        at = as_utc(time)
        self._change(lambda n: replace(n, marks={t: c for t, c in n.marks.items() if t != at}))

    def _change(self, change: Callable[[Notes], Notes]) -> None:
        with _LOCK:
            notes = change(self.read())
            content = {
                "text": notes.text,
                "marks": {str(time): caption for time, caption in sorted(notes.marks.items())},
                "reports": reports_as_json(notes.reports),
                "time_zone": notes.time_zone,
            }
            write_json(self.path, content, version=FORMAT_VERSION)
