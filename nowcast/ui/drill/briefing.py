"""Before the clock starts: the briefing, the trainee's name, and the instructor's side."""

from collections.abc import Iterable
from functools import partial

import streamlit as st

from nowcast.figures.loop_views import hour_minute
from nowcast.figures.thumbnails import draw_scan, png_bytes
from nowcast.io.tables import to_csv
from nowcast.ui import controls, state
from nowcast.ui.cases.cards import data_uri
from nowcast.ui.drill import editor, link
from nowcast.ui.drill.tables import show_table
from nowcast.workflows.drill import store
from nowcast.workflows.drill.attempt import MAX_NAME
from nowcast.workflows.drill.debrief import class_table, rules
from nowcast.workflows.drill.definition import Exercise
from nowcast.workflows.drill.exchange import export_drill, file_name

_PICTURE_PIXELS = 480
_ATTEMPTS_OFFERED = 6
_TABLE_REFRESH_SECONDS = 10


def bullets(lines: Iterable[str]) -> None:
    st.markdown("\n".join(f"- {state.escape(line)}" for line in lines))


def show_orders(exercise: Exercise) -> None:
    for paragraph in filter(str.strip, exercise.drill.briefing.splitlines()):
        st.markdown(state.escape(paragraph))
    levels = " or ".join(f"{level:g}" for level in exercise.drill.thresholds_dbz)
    start, end = map(hour_minute, exercise.times[[0, -1]])
    st.markdown(f"**From {start} to {end} UTC, warn wherever you expect {levels} dBZ.**")
    with st.expander("How warnings are scored"):
        bullets(rules(exercise))


def show_briefing(exercise: Exercise) -> None:
    seen = exercise.seen(exercise.times[0])
    st.button("All drills", icon=":material/arrow_back:", type="tertiary", on_click=link.go_to)
    words, picture = st.columns([2, 1], gap="large")
    with words:
        st.subheader(state.escape(exercise.drill.title), anchor=False)
        controls.case_header(seen)
        show_orders(exercise)
        _starting(exercise)
    with picture:
        png = png_bytes(draw_scan(seen, exercise.scans.start, _PICTURE_PIXELS))
        style = "width: 100%; max-height: 55vh; object-fit: contain; object-position: left"
        st.html(f'<img alt="The radar at the start" style="{style}" src="{data_uri(png)}">')
        st.caption(f"{hour_minute(exercise.times[0])} UTC")
    with words:
        _sharing(exercise)
    _results(exercise)


def _starting(exercise: Exercise) -> None:
    with (
        st.form("trainee", border=False),
        st.container(horizontal=True, vertical_alignment="bottom", width=520),
    ):
        name = st.text_input("Your name", max_chars=MAX_NAME, key="trainee_name")
        started = st.form_submit_button("Start the drill", type="primary", key="start_drill")
    if started:
        with state.plain_errors():
            link.go_to(exercise.name, store.begin(exercise, name, state.owner()).token)
            st.rerun()
    with st.container(horizontal=True):
        for attempt in store.attempts(exercise.name, state.owner())[-_ATTEMPTS_OFFERED:]:
            going_on = f"Go on at {hour_minute(attempt.clock)} as"
            st.button(
                state.escape(f"{'Debrief of' if attempt.finished else going_on} {attempt.name}"),
                key=f"resume-{attempt.token}",
                on_click=link.go_to,
                args=(exercise.name, attempt.token),
            )


def _sharing(exercise: Exercise) -> None:
    if exercise.owner is None:
        why = "Makes a copy with its own link, whose trainees appear in your table."
        if st.button("Set it for a class", icon=":material/school:", help=why, key="set_drill"):
            editor.save_and_open(exercise.drill, exercise.case)
    if not store.may_manage(exercise, link.viewer()):
        return
    st.markdown("**The link for your trainees**")
    st.code(link.share_link(exercise), None)
    if not state.is_shared_server():
        st.caption("For other computers to reach it, start with `nowcast --address 0.0.0.0`.")
    with st.container(horizontal=True):
        st.download_button(
            "Save as a file",
            partial(export_drill, exercise),
            file_name(exercise),
            on_click="ignore",
            icon=":material/download:",
        )
        if st.button("Change the wording", icon=":material/edit:", key="reword_drill"):
            _rewording(exercise)
        with st.popover("Delete", icon=":material/delete:"):
            if st.button("Delete the drill and all its results", key="delete_drill"):
                store.delete(exercise, link.viewer())
                link.go_to()
                st.rerun()


@st.dialog("Change the wording", width="large")
def _rewording(exercise: Exercise) -> None:
    with st.form("wording", border=False, enter_to_submit=False), state.plain_errors():
        wording = editor.wording_fields(exercise.drill)
        if st.form_submit_button("Save", type="primary"):
            store.reword(exercise, link.viewer(), **wording)
            st.rerun()


def _results(exercise: Exercise) -> None:
    """Only when asked for, since scores give the outcome away."""
    manages = store.may_manage(exercise, link.viewer())
    if (manages or store.attempts(exercise.name, link.viewer())) and st.toggle(
        "Show the trainees' results" if manages else "Show your results", key="drill_results"
    ):
        _class_table(exercise)


@st.fragment(run_every=_TABLE_REFRESH_SECONDS)
def _class_table(exercise: Exercise) -> None:
    attempts = store.visible_attempts(exercise, link.viewer())
    if not attempts:
        st.caption("Nobody has started yet. This table keeps itself up to date.")
        return
    table = class_table(exercise, attempts)
    st.download_button(
        "Results, CSV",
        to_csv(table.round(dict.fromkeys(table.select_dtypes("float"), 3))),
        "drill-results.csv",
        "text/csv",
        on_click="ignore",
        icon=":material/download:",
    )
    details = ["began", "drill", "simulated", "city_csi", "city_bias", "warned_percent"]
    ordered = table.sort_values("threshold_dbz", ascending=False, kind="stable")
    show_table(ordered.drop(columns=details, errors="ignore"), scoped=True)
