"""A review's figures, as the content of their files."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
import xarray as xr

from nowcast.case import MINUTE, has_real_times, step_minutes
from nowcast.errors import InputError
from nowcast.figures.loop import observation
from nowcast.figures.paper import animation, sheets
from nowcast.figures.paper.page import Heading, drawing
from nowcast.verification.schedule import matching_scans
from nowcast.workflows.review.content import Review

_MOST_LEADS, _MOST_SCANS = 5, 30
_VERDICT_KEY = (
    "squall line or not, and that scan's own probability, which the verdict follows with a delay "
    "so as not to flicker; white curves are the lines' axes"
)


def _heading(review: Review, subtitle: str, *, with_models: bool = True, key: str = "") -> Heading:
    shown = review if with_models else replace(review, models=())
    versions = ", ".join(f"{model.name} {model.version}" for model in shown.models)
    dots = "" if review.notes.reports.empty else "storm reports"
    credits = {"Verdict": key, "Dots": dots, "Models": versions, "Data": review.credit}
    credits["Map"] = "Natural Earth" if "crs" in review.case.coords else ""
    footnote = " ".join(f"{name}: {text.rstrip('.')}." for name, text in credits.items() if text)
    return Heading(review.title, subtitle, shown.labels, footnote)


def map_panels(review: Review, suffix: str, lead_minutes: float | None = None) -> bytes:
    """The observation and each model at one lead: by default the last that has a scan."""
    time = _valid_time(review, lead_minutes)
    subtitle = review.when(time, dated=True)
    if time != review.issue_time:
        subtitle = f"Valid {subtitle} · issued {review.when(review.issue_time)}"
    loop, heading = review.forecast_loop(), _heading(review, subtitle)
    with drawing():
        return sheets.MapPanels(loop, heading, for_print=True).show(time).to_bytes(suffix)


def _valid_time(review: Review, lead_minutes: float | None) -> np.datetime64:
    times, step = review.valid_times, step_minutes(review.case) or 5
    if not len(times):
        return review.issue_time
    if lead_minutes is None:
        observed = times[matching_scans(review.case["time"].values, times, step) >= 0]
        return observed[-1] if len(observed) else times[-1]
    leads = (times - review.issue_time) / MINUTE
    if not 0 < lead_minutes <= leads[-1] + step / 2:
        raise InputError(f"The forecast has leads of {leads[0]:g} to {leads[-1]:g} minutes.")
    return times[np.abs(leads - lead_minutes).argmin()]


def lead_sheet(review: Review, suffix: str) -> bytes:
    """The observation over each model, at evenly spaced leads that end with the last."""
    valid = review.valid_times
    times = list(valid[:: -math.ceil(len(valid) / _MOST_LEADS)][::-1]) if len(valid) else []
    if not times:
        return map_panels(review, suffix)
    heading = _heading(review, f"Issued {review.when(review.issue_time, dated=True)}")
    loop = review.forecast_loop()
    with drawing():
        return sheets.lead_sheet(loop, heading, times).to_bytes(suffix)


def scan_sheet(review: Review, suffix: str) -> bytes:
    """Scans from the whole case, evenly spaced. A radar's carry the squall-line verdict."""
    all_times = review.case["time"].values
    every = math.ceil(len(all_times) / _MOST_SCANS)
    times, loop = all_times[::every], review.scan_loop(scans=0)
    field = xr.concat([observation(review.case, t, before=0, after=0) for t in times], "time")
    loop = replace(loop, panels=[replace(loop.panels[0], field=field)])
    told = [f"From {review.when(times[0], dated=True)}", "times in UTC"]
    told += [f"one scan in {every}"] * (every > 1)
    key = _VERDICT_KEY if review.survey else ""
    heading = _heading(review, " · ".join(told), with_models=False, key=key)
    with drawing():
        page = sheets.scan_sheet(loop, heading, [_with_verdict(review, time) for time in times])
        return page.to_bytes(suffix)


def _with_verdict(review: Review, time: np.datetime64) -> sheets.Scan:
    dated = review.spans_days and has_real_times(review.case)
    clock = f"{pd.Timestamp(time):{'%d %b %H:%M' if dated else '%H:%M'}}"
    if review.survey is None:
        return sheets.Scan(time, clock)
    at = review.survey.timeline.sel(time=time)
    probability, is_line = float(at["probability"]), bool(at["is_squall_line"])
    if np.isnan(probability):
        return sheets.Scan(time, clock, "no data")
    verdict = f"{'line' if is_line else 'no line'}, {probability:.0%}"
    return sheets.Scan(time, clock, verdict, is_line)


def marked_frame(review: Review, time: np.datetime64) -> bytes:
    """A small PNG of one scan."""
    heading = _heading(review, review.when(time, dated=True), with_models=False)
    loop = review.scan_loop(time, scans=1)
    with drawing():
        return animation.small_png(loop, replace(heading, footnote=""), time)


def movie(review: Review, suffix: str) -> bytes:
    """The scans up to the issue time, and then the forecasts beside what was observed."""
    loop, valid = review.forecast_loop(), review.valid_times
    observed = loop.panels[0].field
    assert observed is not None
    times = observed["time"].values
    subtitle = str(np.datetime_as_string(review.issue_time, "D")) * has_real_times(review.case)
    if len(valid):
        times = np.r_[times[times <= review.issue_time], valid]
        subtitle = f"forecasts issued {review.when(review.issue_time, dated=True)}"
    encode = animation.gif_bytes if suffix == ".gif" else animation.mp4_bytes
    with drawing():
        return encode(loop, _heading(review, subtitle), list(times))
