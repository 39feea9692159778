"""`nowcast.detect_squall_lines`: a case's verdict and lines, scan by scan."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import xarray as xr

from nowcast.case import MINUTE, TimeLike, as_case, until
from nowcast.squall.geometry import Band, rule_margin
from nowcast.squall.scans import Analysis, each_frame
from nowcast.squall.tracks import Tracked, Tracker
from nowcast.squall.verdict import BLEND, Detector, Evidence, runs_of, steady_verdict

# What the timeline says of each scan's main band, and what stands there when it has none.
MEASURES: dict[str, float | str] = {
    "length_km": np.nan,
    "width_km": np.nan,
    "orientation_deg": np.nan,
    "bowing": np.nan,
    "peak_dbz": np.nan,
    "speed_kmh": np.nan,
    "heading_deg": np.nan,
    "stage": "",
    "track": 0,
    "is_cut": False,
}
_KEPT_ATTRS = ("title", "simulated", "time_is_real", "time_is_nominal", "event_group")


@dataclass(frozen=True, eq=False)
class Line:
    """A band at one scan: a squall line if `is_line`, else one that may become or has been one."""

    time: np.datetime64
    track: int
    is_line: bool
    stage: str
    length_km: float
    width_km: float
    orientation_deg: float  # of the chord, clockwise from north, 0 to 180
    bowing: float
    peak_dbz: float
    speed_kmh: float
    heading_deg: float  # towards which it moves
    is_cut: bool
    merged: tuple[int, ...]
    split_from: int | None
    x: np.ndarray  # the axis, in the grid's metres
    y: np.ndarray
    band: Band
    velocity_kmh: complex  # along the grid's x + 1j * y


@dataclass(frozen=True, eq=False)
class Survey:
    """Everything found in a case. No scan's entry depends on a later scan."""

    timeline: xr.Dataset
    lines: list[list[Line]]  # for each scan: squall lines first, and then the longest
    analysis: Analysis
    detector: Detector

    def until(self, time: TimeLike | None) -> "Survey":
        """What a survey made at this time would have held."""
        seen = until(self.timeline, time)
        return replace(self, timeline=seen, lines=self.lines[: seen.sizes["time"]])

    def lines_at(self, time: TimeLike | None = None) -> list[Line]:
        """The squall lines of the last scan at or before this time."""
        return [line for line in self.until(time).lines[-1] if line.is_line]

    def periods(self) -> list[tuple[np.datetime64, np.datetime64]]:
        """The first and last scan of each spell with a squall line."""
        times = self.timeline["time"].values
        return [(times[a], times[b]) for a, b in runs_of(self.timeline["is_squall_line"].values)]


def detect_squall_lines(case: xr.Dataset, *, model: str | Path | None = None) -> xr.Dataset:
    """A dataset over `time`. Each scan's values use no later scan.

    `probability` is the scan's own; `is_squall_line` follows it with a delay, so as not to flicker.
    `network_probability` and `rule_is_line` are what it is made of. `length_km` and the other
    `MEASURES` describe the longest line, or without one the longest band that comes near the rule.
    `model` is `blend` (the default), `rule`, or a network alone: `vgg` or a user's.
    """
    return survey_lines(case, model=model).timeline


def survey_lines(case: xr.Dataset, *, model: str | Path | None = None) -> Survey:
    """The timeline together with every line's axis and track."""
    case = as_case(case)
    analysis, detector, times = Analysis(case), Detector.named(model), case["time"].values
    evidence = [detector.recall(scan, analysis) for scan in each_frame(case)]
    probability = np.array([detector.probability(each) for each in evidence])
    verdict = steady_verdict(times, probability)
    tracker, lines = Tracker(), []
    for time, seen, holds_line in zip(times, evidence, verdict, strict=True):
        minute = (time - times[0]) / MINUTE
        tracked = tracker.follow(minute, seen.bands, bool(holds_line)) if seen else []
        tracked.sort(key=lambda each: (not each.is_line, -each.band.length_km))
        lines.append([_line(time, each, analysis) for each in tracked])
    columns = {"probability": probability, "is_squall_line": verdict, **_columns(evidence, lines)}
    attrs = {name: case.attrs[name] for name in _KEPT_ATTRS if name in case.attrs}
    timeline = xr.Dataset(
        {name: ("time", values) for name, values in columns.items()},
        {"time": times},
        attrs | {"model": model.stem if isinstance(model, Path) else model or BLEND},
    )
    return Survey(timeline, lines, analysis, detector)


def _columns(evidence: list[Evidence | None], lines: list[list[Line]]) -> dict[str, np.ndarray]:
    columns = {
        "network_probability": [e.network_probability if e else np.nan for e in evidence],
        "rule_is_line": [e is not None and rule_margin(e.bands) > 1 for e in evidence],
        "line_count": [sum(line.is_line for line in scan) for scan in lines],
    } | {
        name: [getattr(scan[0], name) if scan else blank for scan in lines]
        for name, blank in MEASURES.items()
    }
    return {name: np.array(values) for name, values in columns.items()}


def _line(time: np.datetime64, tracked: Tracked, analysis: Analysis) -> Line:
    band, middle = tracked.band, tracked.band.axis.mean()
    x, y = analysis.to_metres(band.axis)
    return Line(
        time=time,
        track=tracked.track,
        is_line=tracked.is_line,
        stage=tracked.stage,
        length_km=band.length_km,
        width_km=band.width_km,
        orientation_deg=analysis.bearing_deg(middle, band.chord) % 180,
        bowing=band.bowing,
        peak_dbz=band.peak_dbz,
        speed_kmh=abs(tracked.velocity_kmh),
        heading_deg=analysis.bearing_deg(middle, tracked.velocity_kmh),
        is_cut=band.is_cut,
        merged=tracked.merged,
        split_from=tracked.split_from,
        x=x,
        y=y,
        band=band,
        velocity_kmh=tracked.velocity_kmh,
    )
