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
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.subheader("Scores", anchor=False, width="content")
        pooled = st.toggle("Over the whole case", key="pooled", bind="query-params")
        if not pooled:
            st.caption(f"The forecast from {hour_minute(desk.issue)} UTC alone names no winner.")
    show_scores(case, desk.models, jobs, None if pooled else desk.issue)

jobs.finish()
