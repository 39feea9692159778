"""Review: what should a colleague, or a paper, be shown of this case?"""

import streamlit as st

from nowcast.ui import controls, review_downloads, review_notes, state
from nowcast.ui.desk import Desk
from nowcast.ui.jobs import Jobs
from nowcast.ui.router import ensure_routed

ensure_routed()
case = state.require_case()
jobs = Jobs("review")

picker, clock, chooser, zone = st.columns([3, 3, 4, 2.3], gap="medium")
with picker:
    controls.case_picker()
with clock:
    issue = controls.issue_time_picker(case)
with chooser:
    models = controls.model_picker(case) if case.sizes["time"] > 1 else []
with zone:
    review_notes.zone_picker(case)

desk = Desk(case, issue, models, jobs)
loop, side = st.columns([2.7, 1], gap="medium")
with loop:
    header = st.empty()
    review_notes.show_marking_loop(desk)
    with header:
        controls.case_header(case, models, desk.shown)
with side:
    with st.container(horizontal=True, gap="xsmall"):
        review_downloads.review_button(desk, "Save the review", type="primary", width="stretch")
        with st.popover("Figures and data"):
            review_downloads.show_figures(desk)
    review_notes.show_notes(case)
    review_notes.show_marks(case)
    review_notes.show_reports(case)

jobs.finish()
