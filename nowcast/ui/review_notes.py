"""Writing up the open case: notes, marked frames, storm reports and the local time zone.

Each widget shows what is on disk and writes its changes there at once.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st
import xarray as xr

from nowcast.case import has_real_times
from nowcast.errors import InputError
from nowcast.figures.local_time import zone_names
from nowcast.figures.loop import MAX_FRAMES
from nowcast.figures.loop_views import hour_minute, observed_panel
from nowcast.ui import desk_views, state
from nowcast.ui.desk import Desk
from nowcast.ui.notebook import annotated_loop, notebook
from nowcast.ui.player import show_loop
from nowcast.workflows.notes import scan_time
from nowcast.workflows.storm_reports import read_reports, reports_from_json

_CSV_HELP = (
    "Columns: time (UTC), type (wind, hail, rain, tornado), lon and lat; if you have them, "
    "magnitude, unit, location and remarks."
)


def _saving(change: Callable[[], None]) -> Callable[[], None]:
    """A callback has no place on the page for its error."""

    def save() -> None:
        try:
            change()
        except InputError as error:
            st.toast(state.escape(error), icon=":material/error:", duration="long")

    return save


def _fill(key: str, saved: str) -> None:
    """Only if it differs: setting a field would wipe what is being typed into it."""
    if st.session_state.get(key) != saved:
        st.session_state[key] = saved


def zone_picker(case: xr.Dataset) -> None:
    book = notebook(case)
    st.session_state["time_zone"] = book.read().time_zone
    st.selectbox(
        "Local time beside UTC",
        zone_names(),
        index=None,
        key="time_zone",
        on_change=_saving(lambda: book.update(time_zone=st.session_state["time_zone"])),
        placeholder="UTC only" if has_real_times(case) else "The times are placeholders",
        disabled=not has_real_times(case),
    )


def show_marking_loop(desk: Desk) -> None:
    """The whole case, so that any of its scans can be marked."""
    load = partial(observed_panel, desk.case, desk.issue, MAX_FRAMES, MAX_FRAMES)
    whole = desk.jobs.now((state.case_key(), desk.issue, "whole"), load)
    loop = desk_views.forecasts(desk)
    models = [
        replace(panel, lead_in=whole, message=panel.message or "Beyond the last lead")
        for panel in loop.panels[1:]
    ]
    case_key, seek = st.session_state.get("review_seek", (None, None))
    events = show_loop(
        annotated_loop(replace(loop, panels=[whole, *models])),
        key="review",
        mark="Mark this frame",
        seek=seek if case_key == state.case_key() else None,
    )
    if (marked := events.marked) is not None:
        _saving(lambda: notebook(desk.case).mark(scan_time(desk.case, marked)))()


def show_notes(case: xr.Dataset) -> None:
    book = notebook(case)
    key = f"notes-{book.path.stem}"
    _fill(key, book.read().text)
    st.text_area(
        "Notes",
        key=key,
        on_change=_saving(lambda: book.update(text=st.session_state[key])),
        placeholder="What happened, what the models missed, what to remember.",
        help="Saved in your data folder as soon as you leave the box.",
        height=170,
    )


def show_marks(case: xr.Dataset) -> None:
    marks = notebook(case).read().marks
    st.caption("Marked frames" if marks else "“Mark this frame”, under the loop, adds a picture.")
    for time, caption in marks.items():
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            _show_mark(case, time, caption)


def _show_mark(case: xr.Dataset, time: np.datetime64, caption: str) -> None:
    book, clock = notebook(case), hour_minute(time)
    key = f"mark-{book.path.stem}-{time}"
    st.button(clock, key=f"go-{key}", on_click=_seek, args=(time,))
    _fill(key, caption)
    st.text_input(
        f"Caption of {clock}",
        key=key,
        on_change=_saving(lambda: book.mark(time, st.session_state[key])),
        placeholder="Caption",
        label_visibility="collapsed",
    )
    st.button(
        ":material/close:",
        key=f"remove-{key}",
        on_click=_saving(partial(book.unmark, time)),
        help="Remove this mark",
        type="tertiary",
    )


def _seek(time: np.datetime64) -> None:
    """The loop moves only when the time changes, so a second press asks for a millisecond more."""
    again = st.session_state.get("review_seek") == (state.case_key(), time)
    st.session_state["review_seek"] = state.case_key(), time + np.timedelta64(int(again), "ms")


def show_reports(case: xr.Dataset) -> None:
    book = notebook(case)
    reports, key = book.read().reports, f"reports-{book.path.stem}"
    outcome = st.session_state.pop("reports_outcome", None)
    if reports.empty:
        load = partial(_load_reports, case, key)
        st.file_uploader(
            "Storm reports (CSV)", key=key, on_change=load, help=_CSV_HELP, max_upload_size=50
        )
        if outcome:
            st.error(state.escape(outcome))
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"Storm reports: {_counted(reports)}. {outcome or ''}", width="stretch")
        clear = _saving(partial(book.update, reports=reports_from_json()))
        st.button("Remove", key="remove_reports", on_click=clear, type="tertiary")
    listed = reports[["kind", "size", "place", "remark"]].rename(columns=str.capitalize)
    listed.insert(0, "UTC", reports["time"].dt.strftime("%H:%M"))
    st.dataframe(listed, hide_index=True, row_height=26, height=min(190, 38 + 26 * len(listed)))


def _load_reports(case: xr.Dataset, key: str) -> None:
    if (upload := st.session_state[key]) is None:
        return
    try:
        reports = read_reports(upload.getvalue(), case)
        notebook(case).update(reports=reports)
    except InputError as error:
        st.session_state["reports_outcome"] = str(error)
        return
    if left_out := reports.attrs["left_out"]:
        st.session_state["reports_outcome"] = f"{left_out} more lie off the case's map or time."


def _counted(reports: pd.DataFrame) -> str:
    return ", ".join(f"{count} {kind}" for kind, count in reports["kind"].value_counts().items())
