"""The open case's notes, for any page that shows storm reports or local time."""

from dataclasses import replace

import plotly.graph_objects as go
import streamlit as st
import xarray as xr

from nowcast.case import has_real_times
from nowcast.figures.local_time import with_local_ticks
from nowcast.figures.loop import Loop
from nowcast.figures.storm_reports import report_shapes, with_reports
from nowcast.ui import state
from nowcast.workflows.notes import Notebook


def notebook(case: xr.Dataset) -> Notebook:
    """This visitor's. Finding it means hashing the case, so the session remembers the last."""
    key = state.case_key(), state.owner()
    if st.session_state.get("notebook", (None,))[0] != key:
        st.session_state["notebook"] = key, Notebook.of(case, state.owner())
    return st.session_state["notebook"][1]


def annotated_loop(loop: Loop) -> Loop:
    """With the case's storm reports and local time. Reports belong on a clock of valid times."""
    notes = notebook(loop.case).read()
    reports = [] if loop.clock else report_shapes(notes.reports)
    return replace(loop, shapes=[*loop.shapes, *reports], time_zone=notes.time_zone)


def annotated_timeline(figure: go.Figure, case: xr.Dataset) -> go.Figure:
    notes = notebook(case).read()
    zone = notes.time_zone if has_real_times(case) else None
    return with_local_ticks(with_reports(figure, notes.reports), zone)
