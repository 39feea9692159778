"""Choosing a drill: a ready one, one's own, or any radar case."""

import streamlit as st
from PIL.Image import Image

from nowcast.figures.loop_views import hour_minute
from nowcast.figures.thumbnails import Subject, draw_scan, embedded_subject
from nowcast.settings import ASSETS_DIR
from nowcast.ui import controls, state
from nowcast.ui.cases.cards import Card, CardGrids
from nowcast.ui.drill import editor, link
from nowcast.workflows.drill import store
from nowcast.workflows.drill.definition import Drill


def show_lobby() -> None:
    st.html(ASSETS_DIR / "gallery.css")
    views = {"Take a drill": _choosing, "Write a drill": editor.show_editor}
    view = st.segmented_control(
        "Drills",
        views,
        default="Take a drill",
        required=True,
        key="do",
        bind="query-params",
        label_visibility="collapsed",
    )
    views[view]()


def _choosing() -> None:
    st.markdown(
        "A clock hides the future. Watch the storm come, consult the models, draw your warnings, "
        "and then see how you and the models did."
    )
    grids, ready = CardGrids(), {name: store.read_drill(name)[0] for name in store.READY}
    groups = {"Ready drills": ready, "Your drills": store.visible_drills(link.viewer())}
    for number, (heading, drills) in enumerate(groups.items()):
        if drills:
            st.markdown(f"**{heading}**")
            cards = [_card(name, drill) for name, drill in drills.items()]
            if clicked := grids.show(f"drills-{number}", cards):
                link.go_to(clicked.name)
                st.rerun()
    grids.finish()
    st.markdown("**Or any radar case**")
    case = state.require_case("radar")
    with st.container(horizontal=True, vertical_alignment="bottom", width=640):
        controls.case_picker()
        chosen = st.button("Practise on it", key="practise")
    if chosen:
        editor.save_and_open(editor.usual_drill(case), case)


def _card(name: str, drill: Drill) -> Card:
    """Pictured at its start, which gives nothing away."""

    def draw() -> tuple[Image, str]:
        exercise = store.load(name)
        return draw_scan(exercise.case, exercise.scans.start), ""

    version = embedded_subject(drill.case).key if drill.case else ""
    running = any(not each.finished for each in store.attempts(name, state.owner()))
    badges = {"Simulated": drill.case, "Under way": running}
    return Card(
        name,
        drill.title,
        Subject(f"drill {name} {drill.start} {version}", draw),
        badge=" · ".join(label for label, applies in badges.items() if applies),
        caption=f"{hour_minute(drill.start)} to {hour_minute(drill.end)} UTC",
    )
