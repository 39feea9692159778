"""Squall lines: is it a line, since when, and when does it reach us?"""

from functools import partial

import streamlit as st

from nowcast.squall.ahead import look_ahead
from nowcast.squall.detect import survey_lines
from nowcast.squall.verdict import Detector
from nowcast.ui import controls, squall_labels, squall_view, state
from nowcast.ui.desk import Desk
from nowcast.ui.jobs import Jobs
from nowcast.ui.router import ensure_routed

ensure_routed()
case = state.require_case("radar")
jobs = Jobs("squall")

picker, clock, chooser, reach, saving = st.columns(
    [3, 3, 2.2, 1.4, 1.2], gap="medium", vertical_alignment="bottom"
)
with picker:
    controls.case_picker()
with clock:
    issue = controls.issue_time_picker(case)
with chooser:
    model = squall_labels.detector_picker()
with reach:
    lead = st.selectbox(
        "Look ahead", (60, 90, 120), format_func="{} min".format, key="ahead", bind="query-params"
    )

desk = Desk(case, issue, (), jobs, lead)
detector = model, Detector.named(model).version
survey = jobs.result((state.case_key(), detector), partial(survey_lines, case, model=model))
outlook = desk.result(
    ("ahead", detector),
    "Following the lines through the nowcast's members",
    partial(look_ahead, case, issue, model=model, lead_minutes=lead, members=desk.member_count),
)

loop, side = st.columns([3, 1.05])
with loop:
    squall_view.show_line_loop(desk, survey, outlook)
with side, st.container(gap="xsmall"):
    controls.case_header(case, [desk.ensemble_model], desk.shown)
    if survey is None:
        st.caption("Finding lines…")
    else:
        squall_view.show_situation(survey, issue)
        squall_view.show_arrivals(outlook)

if survey is not None:
    with saving, st.popover("Export", width="stretch"):
        squall_view.show_downloads(survey, outlook)
    labels = squall_labels.label_book().labels(case)
    squall_view.show_timeline(survey, outlook, issue, labels)
    squall_labels.show_labelling(case, survey, labels)

jobs.finish()
