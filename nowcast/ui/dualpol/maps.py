"""The tabs that show a loop."""

from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st
import xarray as xr

from nowcast.case import assumptions
from nowcast.dualpol import story
from nowcast.dualpol.gain import BLOCK_KM, NO_TRUTH, Check, did_it_help
from nowcast.dualpol.moments import level_name
from nowcast.figures import colours
from nowcast.figures import contribution_maps as maps
from nowcast.figures.loop import Loop, Panel, Shape, observation
from nowcast.simulate.dualpol import PLANTED
from nowcast.ui import controls, state
from nowcast.ui.dualpol.question import Question
from nowcast.ui.player import show_loop

WORKING = "Working it out…"
_ALL_HEIGHTS = -1.0


def headline(question: Question, sentence: str, parts: xr.Dataset | None = None) -> None:
    words, labels = st.columns([5, 3], vertical_alignment="center")
    words.markdown(state.escape(sentence))
    with labels.container(
        horizontal=True, horizontal_alignment="right", vertical_alignment="center"
    ):
        if PLANTED in assumptions(question.case):
            st.badge("Gain is planted", color="orange", help=PLANTED)
        controls.case_header(question.case if parts is None else parts)


def _play(
    question: Question,
    panels: Sequence[Panel],
    key: str,
    parts: xr.Dataset | None = None,
    shapes: Sequence[Shape] = (),
) -> None:
    point, notes = state.point(question.case), []
    if point and parts is not None:
        notes = [story.pixel_sentence(question.case, parts, *point)]
    issue = question.issue if question.target == "nowcast" and parts is not None else None
    show_loop(Loop(question.case, panels, issue, shapes), key=key, point_notes=notes)


def _explained(question: Question, key: str, panels: Callable[[xr.Dataset], list[Panel]]) -> None:
    """The observation plays while the maps are worked out, and if they can't be."""
    parts, sentence = None, ""
    with state.plain_errors():
        parts = question.parts()
        sentence = WORKING if parts is None else story.summary(parts)
    headline(question, sentence, parts)
    if parts is None:
        seen = observation(question.case, question.issue, before=question.rain_scans - 1, after=0)
        _play(question, [Panel("Observed ZH", seen, colours.REFLECTIVITY)], key)
    else:
        _play(question, panels(parts), key, parts)


def contributions(question: Question) -> None:
    _explained(question, "shares", maps.result_panels)


def by_variable(question: Question) -> None:
    _explained(question, "variables", partial(maps.variable_panels, question.case))


def by_height(question: Question) -> None:
    _explained(question, "heights", partial(maps.height_panels, question.case))
    if question.target == "rain":
        st.caption("A pixel's rain comes from its lowest level with data, so only that level adds.")


def moments(question: Question) -> None:
    case = question.case
    heights = case["height"].values.tolist() if "height" in case.dims else [None]
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(heights) > 1:
            chosen = st.segmented_control(
                "Height",
                [*heights, _ALL_HEIGHTS] if len(heights) <= 3 else heights,
                default=heights[0],
                required=True,
                format_func=lambda m: "All" if m == _ALL_HEIGHTS else level_name(m / 1000),
                key="moments_height",
                label_visibility="collapsed",
            )
            heights = heights if chosen == _ALL_HEIGHTS else [chosen]
        st.caption(
            "ZDR grows with drop size, and marks an updraught when high aloft; it is near 0 in "
            "hail. KDP grows with liquid water and ignores hail.",
            width="stretch",
        )
        controls.case_header(case)
    _play(question, maps.moment_panels(case, question.issue, heights), "moments")


def did_they_help(question: Question) -> None:
    parts = question.parts()
    if parts is None:
        headline(question, WORKING)
    elif question.target == "rain" and question.gauges:
        _at_gauges(question, parts, question.gauges)
    else:
        _against_the_case(question, parts)


def _at_gauges(question: Question, parts: xr.Dataset, gauges: bytes) -> None:
    check = question.gauge_check(gauges)
    headline(question, check.gain.sentence if check else WORKING, parts)
    if check:
        _play(question, maps.result_panels(parts), "help", parts, maps.gauge_markers(check.saved))
        st.caption(
            f"{parts.attrs['model_title']} at {check.used} gauge readings. Each gauge shows the "
            "error that ZDR and KDP saved there, in mm/h: orange helped, blue hurt."
        )


def _against_the_case(question: Question, parts: xr.Dataset) -> None:
    no_truth = NO_TRUTH[question.target]
    check = question.answer(
        ("help", question.topic), lambda: did_it_help(question.case, parts) or no_truth
    )
    if not isinstance(check, Check):
        headline(question, check or WORKING, parts)
        return
    headline(question, check.gain.sentence, parts)
    _play(question, maps.check_panels(parts, check), "help", parts)
    st.caption(
        f"{parts.attrs['model_title']}. The map sets its full result against its conventional one. "
        f"The interval resamples squares of {BLOCK_KM} km, and speaks for this storm and time only."
    )
