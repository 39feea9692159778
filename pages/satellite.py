"""Satellite: where will the cloud be, and which model said so?"""

import streamlit as st

from nowcast.figures.loop_views import hour_minute
from nowcast.ui import state
from nowcast.ui.desk_controls import show_desk
from nowcast.ui.jobs import Jobs
from nowcast.ui.router import ensure_routed
from nowcast.ui.scores import show_scores

ensure_routed()
case = state.require_case("satellite")
jobs = Jobs("desk")

views = ["Forecast", "Error", "Hits", "Probability", "Cooling", "Motion", "Successive"]
desk = show_desk(case, views, jobs)

if desk.models:
    with st.container(horizontal=True, vertical_alignment="center"):
        heading = st.empty()
        why = "One forecast can't name a winner; forecasts from every fifth scan may."
        pooled = st.toggle("Over the whole case", key="pooled", bind="query-params", help=why)
    scope = "the whole case" if pooled else f"the forecast from {hour_minute(desk.issue)} UTC"
    heading.subheader(f"Scores of {scope}", anchor=False, width="content")
    show_scores(case, desk.models, jobs, None if pooled else desk.issue)

jobs.finish()
