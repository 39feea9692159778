"""The squall-line timeline, and the shapes that the loop draws."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import xarray as xr
from plotly.subplots import make_subplots

from nowcast.case import MINUTE, TimeLike, as_utc, step_minutes
from nowcast.figures.loop import Shape
from nowcast.figures.style import MUTED, styled, translucent
from nowcast.forecasting.registry import get_model
from nowcast.squall.ahead import LISTED_CHANCE, LineOutlook
from nowcast.squall.detect import Survey
from nowcast.squall.geometry import MIN_LENGTH_KM
from nowcast.squall.verdict import runs_of

VERDICT, NETWORK, RULE, LABEL = "#ff6b5e", "#b57bee", "#35b56a", "#e0a800"
_AXIS, _CANDIDATE, _PATH = "#ffffff", "#c3ccd8", "#ff9de2"
_NAMED_PERIODS = 4  # with more, their onsets' and ends' labels would overlap
_MARKED_CITIES = 8
_READ_OUT = {
    "probability": "Probability {:.0%}",
    "network_probability": "Network alone {:.0%}",
    "chance": "Forecast {:.0%}",
    "length_km": "Length {:.0f} km",
    "speed_kmh": "Speed {:.0f} km/h",
    "stage": "{}",
}


def timeline_chart(
    timeline: xr.Dataset,
    outlook: LineOutlook | None = None,
    *,
    issue_time: TimeLike | None = None,
    labels: pd.Series | None = None,
    height: int = 300,
) -> go.Figure:
    """Probability, the rule's verdict and length. Nothing shows that isn't in the arguments."""
    figure = make_subplots(3, 1, True, row_heights=[0.48, 0.19, 0.33], vertical_spacing=0.04)
    times = timeline["time"].values
    _curve(figure, 1, times, timeline["probability"], "Probability", VERDICT, width=2.4)
    _curve(figure, 1, times, timeline["network_probability"], "Network alone", NETWORK, width=1.3)
    _strip(figure, times[timeline["rule_is_line"].values], "Rule", "Rule: line", RULE, "square")
    if labels is not None and len(labels):
        _strip(figure, labels.index[labels], "Yours", "Your label: line", LABEL, "square")
        _strip(figure, labels.index[~labels], "Yours", "Your label: none", MUTED, "square-open")
    _curve(figure, 3, times, timeline["length_km"], "Length", MUTED, width=2)
    figure.add_hline(MIN_LENGTH_KM, row=3, col=1, line={"color": MUTED, "width": 1, "dash": "dot"})
    scans = timeline.to_dataframe()
    if outlook is not None:
        _add_outlook(figure, outlook)
        scans = scans.join(outlook.timeline["chance"].to_series(), how="outer")
        times, issue_time = scans.index.to_numpy(), outlook.issue_time
    half_step = np.timedelta64(round(30 * (step_minutes(timeline) or 5)), "s")
    _add_periods(figure, timeline, half_step)
    _add_click_targets(figure, scans, half_step)
    if issue_time is not None:
        at = pd.Timestamp(as_utc(issue_time))
        figure.add_shape(type="line", x0=at, x1=at, y0=0, y1=1, yref="paper", line_color=MUTED)
        _note(figure, at, "issued", MUTED, y=0, yanchor="bottom", xanchor="right")
    span = pd.to_datetime([times[0] - half_step, times[-1] + half_step])
    figure.update_xaxes(type="date", range=span, tickformat="%H:%M")
    figure.update_yaxes(fixedrange=True)
    styled(figure, height=height)
    strips = ["Yours"] * (labels is not None and len(labels) > 0) + ["Rule"]
    return figure.update_layout(
        yaxis={"range": [-0.04, 1.04], "tickformat": ".0%", "tickvals": [0, 0.5, 1]},
        yaxis2={
            "type": "category",
            "categoryarray": strips,
            "range": [-0.5, len(strips) - 0.5],
            "dtick": 1,
            "tickfont_size": 10,
        },
        yaxis3={"rangemode": "tozero", "ticksuffix": " km", "nticks": 3},
        xaxis3_ticksuffix="Z",
        hovermode="closest",
        margin_t=22,
    ).update_annotations(font_size=12)


def _curve(
    figure: go.Figure,
    row: int,
    times: np.ndarray,
    values: xr.DataArray,
    name: str,
    colour: str,
    **line: object,
) -> None:
    trace = go.Scatter(
        x=times,
        y=values.values,
        name=name,
        mode="lines" if len(times) > 1 else "markers",
        line={"color": colour, **line},
        hoverinfo="skip",
    )
    figure.add_trace(trace, row, 1)


def _strip(
    figure: go.Figure, times: np.ndarray, strip: str, name: str, colour: str, symbol: str
) -> None:
    marker = {"color": colour, "symbol": symbol, "size": 7}
    trace = go.Scatter(x=times, y=[strip] * len(times), name=name, mode="markers", marker=marker)
    figure.add_trace(trace.update(hoverinfo="skip"), 2, 1)


def _add_outlook(figure: go.Figure, outlook: LineOutlook) -> None:
    ahead = outlook.timeline
    times, colour = ahead["time"].values, get_model(ahead.attrs["nowcast"], "radar").colour
    _curve(figure, 1, times, ahead["chance"], "Forecast", colour, width=2.4, dash="dot")
    length_km = ahead["length_km"].where(ahead["length_km"] > 0)
    _curve(figure, 3, times, length_km, "Forecast length", colour, width=2, dash="dot")
    figure.data[-1].showlegend = False


def _add_periods(figure: go.Figure, timeline: xr.Dataset, half_step: np.timedelta64) -> None:
    times, runs = timeline["time"].values, runs_of(timeline["is_squall_line"].values)
    for first, last in runs:
        start, stop = pd.to_datetime([times[first] - half_step, times[last] + half_step])
        shading = {"fillcolor": translucent(VERDICT, 0.13), "line_width": 0, "layer": "below"}
        figure.add_shape(type="rect", x0=start, x1=stop, y0=0, y1=1, yref="paper", **shading)
        if len(runs) > _NAMED_PERIODS:
            continue
        # A line at the first or last scan began or ended at some time unknown.
        if first > 0:
            text = f"onset {pd.Timestamp(times[first]):%H:%M}"
            _note(figure, start, text, VERDICT, y=1, yanchor="bottom", xanchor="right")
        if last < len(times) - 1:
            text = f"end {pd.Timestamp(times[last]):%H:%M}"
            _note(figure, stop, text, VERDICT, y=1, yanchor="bottom", xanchor="left")


def _note(figure: go.Figure, at: pd.Timestamp, text: str, colour: str, **place: object) -> None:
    figure.add_annotation(
        x=at, text=text, font_color=colour, yref="paper", showarrow=False, **place
    )


def _add_click_targets(figure: go.Figure, scans: pd.DataFrame, half_step: np.timedelta64) -> None:
    """Lines can't be clicked, so an unseen bar stands at each scan and carries its read-out."""
    bars = go.Bar(
        x=scans.index.to_numpy(),
        width=2 * half_step / MINUTE * 60_000,
        hovertext=[_read_out(time, scan.dropna()) for time, scan in scans.iterrows()],
        hoverinfo="text",
        showlegend=False,
        marker={"color": MUTED, "opacity": 0},
        selected_marker_opacity=0.35,
        unselected_marker_opacity=0,
    )
    longest_km = np.nanmax([*scans["length_km"], 1.2 * MIN_LENGTH_KM])
    for row, top in ((1, 1), (3, longest_km)):
        figure.add_trace(go.Bar(bars, y=np.full(len(scans), top)), row, 1)


def _read_out(time: pd.Timestamp, scan: pd.Series) -> str:
    said = [pattern.format(scan[name]) for name, pattern in _READ_OUT.items() if name in scan]
    return "<br>".join([f"<b>{time:%H:%M} UTC</b>", *filter(None, said)])


def line_shapes(survey: Survey) -> list[Shape]:
    """Each scan's axes: solid for a squall line, dashed for one that is forming or has decayed."""
    return [
        Shape(
            "line",
            line.x,
            line.y,
            _AXIS if line.is_line else _CANDIDATE,
            label=f"{line.track} {line.stage}".strip() if line.is_line else "",
            layer="Line axes",
            start=line.time,
            end=line.time,
            dashed=not line.is_line,
        )
        for scan in survey.lines
        for line in scan
        if line.is_line or line.stage
    ]


def outlook_shapes(outlook: LineOutlook) -> list[Shape]:
    """The swept area and the cities in it, from the issue time to the last lead."""
    start, end = outlook.issue_time, outlook.timeline["time"].values[-1]
    layer = f"Swept area ({LISTED_CHANCE:.0%} or more)"
    area = [
        Shape("line", ring[:, 0], ring[:, 1], _PATH, "", layer, start, end, dashed=True)
        for ring in outlook.outlines()
    ]
    coming = outlook.arrivals().query("not is_there").head(_MARKED_CITIES).to_dict("records")
    return area + [
        Shape("marker", [city["x"]], [city["y"]], _PATH, "", "Cities in the path", start, end)
        for city in coming
    ]
