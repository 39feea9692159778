"""Writing a drill on the open case, or opening one from its file."""

from dataclasses import replace
from typing import Any

import streamlit as st
import xarray as xr

from nowcast.simulate.catalogue import EMBEDDED
from nowcast.ui import controls, state
from nowcast.ui.drill import link
from nowcast.ui.notebook import notebook
from nowcast.workflows.drill import store
from nowcast.workflows.drill.definition import (
    MAX_TEXT,
    MAX_THRESHOLDS,
    MAX_TITLE,
    Drill,
    usual_period,
)
from nowcast.workflows.drill.exchange import import_drill


def usual_drill(case: xr.Dataset) -> Drill:
    """On the open case, with this user's storm reports and local time zone for it."""
    reference, notes = state.case_reference(), notebook(case).read()
    return Drill(
        state.case_title(case)[:MAX_TITLE],
        *usual_period(case),
        case=reference if reference in EMBEDDED else None,
        reports=notes.reports,
        time_zone=notes.time_zone,
    )


def save_and_open(drill: Drill, case: xr.Dataset) -> None:
    with st.spinner("Saving the drill…"):
        link.go_to(store.create(drill, case, state.owner()))
    st.rerun()


def show_editor() -> None:
    writing, opening = st.columns([5, 2], gap="large")
    with opening, state.plain_errors():
        upload = st.file_uploader("Or open a drill's file", type=["json", "zip"], key="drill_file")
        if upload:
            link.go_to(import_drill(upload.getvalue(), state.owner()))
            st.rerun()
    with writing, state.plain_errors():
        case = state.require_case("radar")
        controls.case_picker()
        controls.case_header(case)
        _form(case, usual_drill(case))


def _form(case: xr.Dataset, usual: Drill) -> None:
    times, labels = case["time"].values, controls.time_labels(case)
    with st.form("new_drill", border=False, enter_to_submit=False):
        period, levels = st.columns([3, 2], gap="medium")
        first, last = period.select_slider(
            "The clock runs (UTC)",
            range(len(times)),
            (int(times.searchsorted(usual.start)), int(times.searchsorted(usual.end))),
            format_func=labels.__getitem__,
            key=f"drill_period_{state.case_key()}",
            help="Trainees see the scans before the start. Most networks need ten of them.",
        )
        thresholds = levels.multiselect(
            "Warnings of (dBZ)",
            range(15, 70, 5),
            [int(level) for level in usual.thresholds_dbz],
            max_selections=MAX_THRESHOLDS,
            key="drill_thresholds",
        )
        # A case's own title often tells how the day ended.
        wording = wording_fields(replace(usual, title="Warning shift"))
        count = len(usual.reports)
        st.caption(
            f"Your {count} storm report(s) for this case go with it, each shown at its time."
            if count
            else "Storm reports that you load for this case on the Review page go with the drill."
        )
        saved = st.form_submit_button("Save and get the link", type="primary", key="save_drill")
    if saved:
        chosen = tuple(sorted(map(float, thresholds), reverse=True))
        timed = replace(usual, start=times[first], end=times[last], thresholds_dbz=chosen)
        save_and_open(replace(timed, **wording), case)


def wording_fields(drill: Drill) -> dict[str, Any]:
    title = st.text_input(
        "Title",
        drill.title,
        MAX_TITLE,
        help="Trainees see it in place of the case's name. Don't give the outcome away.",
    )
    briefing = st.text_area("Briefing, read before the start", drill.briefing, max_chars=MAX_TEXT)
    points = st.text_area(
        "Debrief points, one a line, shown at the end",
        "\n".join(drill.debrief_points),
        max_chars=MAX_TEXT,
    )
    return {
        "title": title.strip(),
        "briefing": briefing.strip(),
        "debrief_points": tuple(filter(None, map(str.strip, points.splitlines()))),
    }
