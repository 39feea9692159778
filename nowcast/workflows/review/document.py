"""The review as one HTML file that needs no network. The template escapes all that users wrote."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib.metadata import PackageNotFoundError, version
from typing import Any

import jinja2
import numpy as np
import pandas as pd
import plotly.graph_objects as go
import plotly.offline
import xarray as xr
from markupsafe import Markup

from nowcast.case import assumptions, has_real_times, step_minutes
from nowcast.figures import charts
from nowcast.figures.fonts import CHINESE_FAMILY, embedded_font_css
from nowcast.figures.labels import position_text
from nowcast.figures.local_time import with_local_ticks
from nowcast.figures.loop import Loop
from nowcast.figures.loop_html import loop_html
from nowcast.figures.squall import timeline_chart
from nowcast.figures.storm_reports import report_label, with_reports
from nowcast.figures.style import CONFIG
from nowcast.geo.grid import Grid
from nowcast.settings import ASSETS_DIR
from nowcast.squall.detect import Survey
from nowcast.squall.export import describe_line
from nowcast.verification import tables
from nowcast.workflows.review import pictures
from nowcast.workflows.review.content import Review
from nowcast.workflows.review.polarimetry import explanations

# All loops together. With plotly's 5 MB and a third more as text, a review can be e-mailed.
_LOOP_MEGABYTES = 8
_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ASSETS_DIR / "review"),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


@dataclass
class _Embedder:
    """Turns loops and charts into markup for the template."""

    loop_megabytes: float
    charts: list[dict[str, Any]] = field(default_factory=list)

    def loop(self, loop: Loop, name: str) -> Markup:
        return Markup(loop_html(loop, self.loop_megabytes, name))

    def chart(self, figure: go.Figure, moves: str = "") -> Markup:
        """A click on the chart takes the loop named by `moves` to that time."""
        self.charts.append({"figure": figure.to_json(), "moves": moves})
        return Markup('<div class="chart" style="height: {}px"></div>').format(figure.layout.height)


def review_html(review: Review) -> str:
    case, times = review.case, review.case["time"].values
    explained, step = explanations(review), step_minutes(case)
    loops = 1 + bool(review.models) + sum(each.loop is not None for each in explained)
    embed = _Embedder(_LOOP_MEGABYTES / loops)
    period = review.when(times[0], dated=True)
    if step:
        next_day = times[0].astype("datetime64[D]") != times[-1].astype("datetime64[D]")
        period += f" to {review.when(times[-1], dated=next_day)}"
    scans = f"{len(times)} scans, {step:.3g} min apart" if step else "one scan"
    body = _TEMPLATES.get_template("body.html").render(
        review=review,
        facts=[period, scans, f"{Grid.of(case).pixel_km:.3g} km pixels"],
        embed=embed,
        marks=_marks(review),
        reports=_reports(review),
        lines=review.survey and _lines(review, review.survey),
        scores=review.scores if isinstance(review.scores, str) else _scores(review.scores),
        explained=explained,
        assumed=_assumed(review),
        software=_software(),
    )
    return _TEMPLATES.get_template("page.html").render(
        title=review.title,
        body=Markup(body),
        charts=embed.charts,
        config=CONFIG | {"responsive": True},
        plotly=Markup(plotly.offline.get_plotlyjs()) if embed.charts else "",
        family=CHINESE_FAMILY,
        font=Markup(embedded_font_css(body)),
    )


def _instant(time: np.datetime64) -> str:
    return str(np.datetime_as_string(time, "s", timezone="UTC"))


def _marks(review: Review) -> list[dict[str, str]]:
    return [
        {
            "instant": _instant(time),
            "when": review.when(time),
            "caption": caption,
            "png": base64.b64encode(pictures.marked_frame(review, time)).decode(),
        }
        for time, caption in sorted(review.notes.marks.items())
    ]


def _reports(review: Review) -> list[dict[str, str]]:
    reports, grid = review.notes.reports, Grid.of(review.case)
    return [
        {
            "instant": _instant(report.time.to_datetime64()),
            "when": review.when(report.time),
            "what": report_label(report.kind, report.size),
            "where": report.place or position_text(grid, report.x, report.y),
            "remark": report.remark,
        }
        for report in reports.itertuples()
    ]


def _lines(review: Review, survey: Survey) -> dict[str, Any]:
    times = survey.timeline["time"].values
    spells = []
    for onset, end in survey.periods():
        found = [scan[0] for scan in survey.lines if scan and onset <= scan[0].time <= end]
        start = "the first scan" if onset == times[0] else review.when(onset)
        stop = "the last scan" if end == times[-1] else review.when(end)
        spell = f"Squall line from {start} to {stop}." if len(times) > 1 else "Squall line."
        if found:  # the median, since a line's extremes are where it merges with another
            usual = sorted(found, key=lambda line: line.length_km)[len(found) // 2]
            spell += f" At {review.when(usual.time)}: {describe_line(usual)}."
        spells.append(spell)
    chart = with_reports(timeline_chart(survey.timeline), review.notes.reports)
    return {
        "spells": spells or ["No squall line was found."],
        "chart": with_local_ticks(chart, review.time_zone) if len(times) > 1 else None,
    }


def _scores(scores: xr.Dataset) -> dict[str, Any]:
    table, kind = tables.ranking(scores), scores.attrs["kind"]

    def cell(column: str, value: Any) -> str:
        if column == "Model" or pd.isna(value):
            return value if column == "Model" else "–"
        return f"{value:{'+' * (column == 'Gain')}.{tables.decimals(column, kind)}f}"

    figures = [charts.errors_by_lead(scores)]
    if scores["csi"].notnull().any():
        figures = [charts.csi_by_lead(scores), charts.performance_diagram(scores), *figures]
    counted, *labels = tables.describe(scores)
    return {
        "verdict": scores.attrs["verdict"],
        "columns": ["Over extrapolation" if name == "Gain" else name for name in table.columns],
        "rows": [[cell(*each) for each in row.items()] for row in table.to_dict("records")],
        "notes": [f"Pooled over {counted}.", *labels, *scores.attrs["notes"].splitlines()],
        "meanings": [tables.MEANINGS[name] for name in ("csi", "bias", "pod", "far")],
        "charts": figures,
    }


def _assumed(review: Review) -> Sequence[str]:
    made = [ahead for ahead in review.forecasts.values() if not isinstance(ahead, str)]
    lines = [line for each in (review.case, *made) for line in assumptions(each)]
    if not has_real_times(review.case):
        lines.append("The times are placeholders: only their differences mean anything.")
    return list(dict.fromkeys(lines))


def _software() -> str:
    try:
        return f"Nowcast Desk {version('nowcast-desk')}"
    except PackageNotFoundError:  # run from a checkout
        return "Nowcast Desk"
