"""The debrief's timeline: when each city was warned, and when the storm was there."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from nowcast.figures.style import plain, styled, translucent

_STORM = "#f52a1e"
_LANE_PIXELS, _ROW_SHARE = 9, 0.7


def warning_timeline(
    spans: pd.DataFrame, colours: Mapping[str, str], times: np.ndarray, storm_label: str
) -> go.Figure:
    """`spans` has row, city, who, start and end; an empty `who` is the storm itself."""
    figure, half_step = go.Figure(), np.median(np.diff(times)) / 2
    storm = spans[spans["who"] == ""]
    _add_bars(figure, storm, storm_label, translucent(_STORM, 0.4), 0, 0.9, half_step)
    lane = _ROW_SHARE / len(colours)
    for number, (who, colour) in enumerate(colours.items()):
        offset = (number + 0.5) * lane - _ROW_SHARE / 2
        _add_bars(figure, spans[spans["who"] == who], who, colour, offset, 0.75 * lane)
    cities = spans.drop_duplicates("row")
    figure.update_yaxes(
        tickvals=cities["row"],
        ticktext=cities["city"].map(plain),
        range=[len(cities) - 0.5, -0.5],
        showgrid=False,
    )
    ends = pd.to_datetime([times[0], times[-1] + half_step])
    figure.update_xaxes(type="date", tickformat="%H:%M", range=list(ends))
    height = 110 + len(cities) * max(28, _LANE_PIXELS * len(colours) + 10)
    return styled(figure, x_title="UTC", height=height).update_layout(barmode="overlay")


def _add_bars(
    figure: go.Figure,
    spans: pd.DataFrame,
    name: str,
    colour: str,
    offset: float,
    thickness: float,
    overhang: np.timedelta64 | None = None,
) -> None:
    """`overhang` lengthens each bar, so that one of a single scan can be seen."""
    if spans.empty:
        return
    ends = spans["end"] if overhang is None else spans["end"] + overhang
    figure.add_bar(
        name=plain(name),
        orientation="h",
        base=spans["start"].dt.strftime("%Y-%m-%d %H:%M:%S"),
        x=(ends - spans["start"]).dt.total_seconds() * 1000,
        y=spans["row"] + offset,
        width=thickness,
        marker={"color": colour, "line_width": 0},
        hovertext=[
            plain(f"{span.city}, {name}: {span.start:%H:%M} to {span.end:%H:%M}")
            for span in spans.itertuples()
        ],
        hoverinfo="text",
        showlegend=True,
    )
