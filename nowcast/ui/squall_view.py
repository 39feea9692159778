"""The parts of the Squall lines page: the loop, what is there and coming, and the timeline."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from nowcast.case import as_utc
from nowcast.figures.loop import MAX_FRAMES, Loop, Panel
from nowcast.figures.loop_views import forecast_panel, hour_minute, observed_panel
from nowcast.figures.squall import line_shapes, outlook_shapes, timeline_chart
from nowcast.figures.style import CONFIG
from nowcast.geo.grid import Grid
from nowcast.squall import export
from nowcast.squall.ahead import CAVEAT, LISTED_CHANCE, LineOutlook
from nowcast.squall.detect import Line, Survey
from nowcast.squall.verdict import OFF_MINUTES, OFF_PROBABILITY, ON_MINUTES
from nowcast.ui import state
from nowcast.ui.desk import Desk
from nowcast.ui.notebook import annotated_loop, annotated_timeline
from nowcast.ui.player import show_loop

_TIMELINE_PX = 225
_LISTED_LINES, _LISTED_CITIES, _ROW_PX = 2, 5, 26
_VERDICT_HELP = (
    "A band of 40 dBZ, over 100 km long and five times as long as wide, judged by that rule and by "
    f"a network. The verdict turns on once the probability has been high for {ON_MINUTES} minutes "
    f"(two scans at least), and off once it has been low for {OFF_MINUTES}. It uses no later scan."
)


def show_line_loop(desk: Desk, survey: Survey | None, outlook: LineOutlook | str) -> None:
    """The observation with its axes, beside the nowcast. A string says why there is no outlook."""
    seek = _clicked_time()
    around = desk.issue if seek is None or desk.case.sizes["time"] <= MAX_FRAMES else seek
    load = partial(observed_panel, desk.case, around, MAX_FRAMES, MAX_FRAMES)
    observed = desk.jobs.now((state.case_key(), around), load)
    if survey is not None:
        observed = replace(observed, shapes=line_shapes(survey))
    panels = [observed]
    if desk.case.sizes["time"] > 1:
        model = desk.ensemble_model
        ahead = desk.forecast(model)
        panels.append(
            Panel(model.title, None, observed.scale, model.colour, message=ahead)
            if isinstance(ahead, str)
            else replace(forecast_panel(model, ahead, observed), message="Beyond the last lead")
        )
    shapes = [] if isinstance(outlook, str) else outlook_shapes(outlook)
    notes = _point_notes(desk, outlook)
    loop = Loop(desk.case, panels, desk.issue, shapes)
    show_loop(
        annotated_loop(loop), key="squall", seek=seek, point_notes=notes, leave=_TIMELINE_PX + 25
    )


def _point_notes(desk: Desk, outlook: LineOutlook | str) -> list[str]:
    point = state.point(desk.case)
    if point is None or isinstance(outlook, str):
        return []
    return [
        f"Squall line: {row['chance']:.0%}, {export.arrival_window(row)}"
        for row in outlook.arrivals([("", *point)]).to_dict("records")
    ] or ["Not in a line's path"]


def show_situation(survey: Survey, issue: np.datetime64) -> None:
    """The verdict and the lines as they were known at the issue time."""
    known = survey.until(issue)
    now, periods = known.timeline.isel(time=-1), known.periods()
    if np.isnan(now["probability"]):
        headline = f"No data at {hour_minute(issue)}"
    elif now["is_squall_line"]:
        onset = periods[-1][0]
        from_start = onset == known.timeline["time"].values[0]
        since = "the first scan" if from_start else hour_minute(onset)
        headline = ":red[Squall line]" + f" since {since}" * (known.timeline.sizes["time"] > 1)
        headline += ", breaking up" * bool(now["probability"] < OFF_PROBABILITY)
    else:
        headline = f"No squall line at {hour_minute(issue)}"
    chance = "" if np.isnan(now["probability"]) else f" :gray[· {now['probability'].item():.0%}]"
    st.markdown(f"**{headline}**{chance}", help=_VERDICT_HELP)
    lines = known.lines_at() or [line for line in known.lines[-1] if line.stage][:1]
    for line in lines[:_LISTED_LINES]:
        st.markdown(_line_text(line, known))
    if len(lines) > _LISTED_LINES:
        st.caption(f"And {len(lines) - _LISTED_LINES} more, shorter.")


def _line_text(line: Line, survey: Survey) -> str:
    name = f"{'Line' if line.is_line else 'Band'} {line.track}" + f", {line.stage}" * bool(
        line.stage
    )
    text = f"**{name}:** {export.describe_line(line)}."
    past = [each for scan in survey.lines for each in scan if each.track == line.track]
    if last := next((e for e in reversed(past) if e.merged or e.split_from), None):
        others = ", ".join(map(str, last.merged))
        event = f"Split from {last.split_from}" if last.split_from else f"Merged with {others}"
        text += f" {event} at {hour_minute(last.time)}."
    if line.is_cut:
        text += " :orange[The edge of coverage cuts it; it may reach farther.]"
    return f":small[{text}]"


def show_arrivals(outlook: LineOutlook | str) -> None:
    if isinstance(outlook, str):
        st.caption(state.escape(outlook))
        return
    last, cities = outlook.timeline.isel(time=-1), outlook.arrivals()
    st.markdown(
        f"**{last['chance'].item():.0%} chance of a line at {hour_minute(last['time'].values)}**",
        help=f"The share of the nowcast's {outlook.timeline.attrs['members']} members that hold "
        f"one. A city is listed from a chance of {LISTED_CHANCE:.0%}; eight in ten of the members "
        "that reach it do so within its window.",
    )
    if Grid.of(outlook.swept).crs is None:
        st.caption("The place is unknown, so there are no cities. Click the map for a point.")
    elif cities.empty:
        st.caption("No city lies in a line's path.")
    else:
        windows = [export.arrival_window(row) for row in cities.to_dict("records")]
        table = pd.DataFrame({"City": cities["place"], "UTC": windows, "Chance": cities["chance"]})
        percent = st.column_config.NumberColumn(format="percent", step=0.01)
        height = 38 + _ROW_PX * min(len(table), _LISTED_CITIES)
        st.dataframe(
            table,
            height=height,
            hide_index=True,
            row_height=_ROW_PX,
            column_config={"Chance": percent},
        )
    st.caption(CAVEAT)


def show_timeline(
    survey: Survey, outlook: LineOutlook | str, issue: np.datetime64, labels: pd.Series
) -> None:
    ahead = None if isinstance(outlook, str) else outlook
    figure = timeline_chart(
        survey.timeline, ahead, issue_time=issue, labels=labels, height=_TIMELINE_PX
    )
    st.plotly_chart(
        annotated_timeline(figure, state.current_case()).update_layout(dragmode=False),
        key="squall_timeline",
        config=CONFIG | {"displayModeBar": False},
        on_select=_remember_click,
        selection_mode="points",
    )


def _remember_click() -> None:
    if points := st.session_state["squall_timeline"].selection.points:
        st.session_state["squall_seek"] = state.case_key(), as_utc(points[0]["x"])


def _clicked_time() -> np.datetime64 | None:
    case_key, time = st.session_state.get("squall_seek", (None, None))
    return time if case_key == state.case_key() else None


def show_downloads(survey: Survey, outlook: LineOutlook | str) -> None:
    ahead = None if isinstance(outlook, str) else outlook
    titles = {".csv": "Timeline (CSV)", ".json": "Everything (JSON)", ".geojson": "Map (GeoJSON)"}
    for suffix, title in titles.items():
        st.download_button(
            title,
            partial(export.as_text, suffix, survey, ahead),
            f"squall-lines{suffix}",
            on_click="ignore",
            disabled=suffix == ".geojson" and survey.analysis.grid.crs is None,
            width="stretch",
        )
