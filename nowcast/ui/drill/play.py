"""A drill while its clock runs. Nothing here is given more of the case than `Exercise.seen`."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count

import streamlit as st
import xarray as xr

from nowcast.case import MINUTE
from nowcast.errors import InputError
from nowcast.figures.loop_views import hour_minute
from nowcast.forecasting.registry import Model
from nowcast.forecasting.runner import forecast
from nowcast.ui import controls, state
from nowcast.ui.drill import link
from nowcast.ui.drill.briefing import show_orders
from nowcast.ui.drill.tables import show_reports
from nowcast.ui.jobs import Jobs
from nowcast.ui.player import show_loop
from nowcast.workflows.drill import store
from nowcast.workflows.drill.attempt import Attempt
from nowcast.workflows.drill.definition import LONGEST_WARNING_MINUTES, Exercise
from nowcast.workflows.drill.loops import running_loop, warning_label

# Seconds between scans; 0 stands for the case's own step.
_PACES = {5: "5 s", 15: "15 s", 30: "30 s", 60: "1 min", 0: "Real time"}


def show_play(exercise: Exercise, attempt: Attempt, jobs: Jobs) -> None:
    seen = exercise.seen(attempt.clock)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _clock(exercise, attempt)
        threshold_dbz = st.selectbox(
            "Warn of",
            exercise.drill.thresholds_dbz,
            format_func="{:g} dBZ".format,
            key="warning_dbz",
            width=110,
        )
        periods = exercise.periods_minutes
        minutes = st.selectbox(
            "For", periods, len(periods) - 1, "{} min".format, key="warning_minutes", width=110
        )
        models = controls.model_picker(seen)
    forecasts = {model: _forecast(exercise, attempt, model, jobs) for model in models}
    with st.container(horizontal=True, vertical_alignment="center"):
        _status(exercise, attempt)
        st.space("stretch")
        done = [ahead for ahead in forecasts.values() if not isinstance(ahead, str)]
        controls.case_header(seen, models, done)
    loop = running_loop(exercise, attempt, forecasts)
    drawn = show_loop(loop, key="drill", draw="Draw a warning", autoplay=False).polygon
    if drawn is not None:
        _change(exercise, attempt, lambda now: now.warned(exercise, drawn, threshold_dbz, minutes))
        st.rerun()


def _forecast(exercise: Exercise, attempt: Attempt, model: Model, jobs: Jobs) -> xr.Dataset | str:
    seen = exercise.seen(attempt.clock)
    work = partial(forecast, seen, model.name, lead_minutes=LONGEST_WARNING_MINUTES)
    try:
        ahead = jobs.result((exercise.name, attempt.clock, model.name, model.version), work)
    except InputError as error:
        return str(error)
    return f"Running {model.title}…" if ahead is None else ahead


def _change(exercise: Exercise, attempt: Attempt, how: Callable[[Attempt], Attempt]) -> None:
    try:
        store.change(exercise.name, attempt.token, how)
    except InputError as error:
        st.session_state["drill_refusal"] = str(error)


def _step(exercise: Exercise, attempt: Attempt) -> None:
    _change(exercise, attempt, lambda now: now.advanced(exercise))
    _restart_interval()


def _restart_interval() -> None:
    st.session_state["drill_stepped"] = time.monotonic()


def _clock(exercise: Exercise, attempt: Attempt) -> None:
    left = (exercise.times[-1] - attempt.clock) / MINUTE
    st.html(
        f'<div class="drill-clock" role="timer"><small>{left:.0f} min left</small>'
        f"<b>{hour_minute(attempt.clock)} UTC</b></div>",
        width="content",
    )
    st.button(
        "Next scan",
        key="next_scan",
        type="primary",
        icon=":material/skip_next:",
        on_click=_step,
        args=(exercise, attempt),
    )
    seconds = st.selectbox(
        "A scan every", _PACES, 1, _PACES.__getitem__, key="drill_pace", width=125
    )
    with st.container(key="drill-run", horizontal=True, width=165, wrap=False):
        if st.toggle("Let it run", key="drill_runs", on_change=_restart_interval):
            _running(exercise, attempt, seconds or 60 * exercise.step_minutes, count())


@st.fragment(run_every=1)
def _running(exercise: Exercise, attempt: Attempt, seconds: float, calls: Iterator[int]) -> None:
    since = st.session_state.setdefault("drill_stepped", time.monotonic())
    remaining = seconds - (time.monotonic() - since)
    st.caption(f"{max(remaining, 0):.0f} s", width=40)
    # The first call is part of the page's own run, which may be bringing a warning just drawn.
    if next(calls) and remaining <= 0:
        _step(exercise, attempt)
        st.rerun()


def _status(exercise: Exercise, attempt: Attempt) -> None:
    if refusal := st.session_state.pop("drill_refusal", None):
        st.toast(state.escape(refusal), icon=":material/error:")
    with st.popover("Briefing", type="tertiary"):
        st.markdown(f"**{state.escape(exercise.drill.title)}** · {state.escape(attempt.name)}")
        show_orders(exercise)
    if len(reports := exercise.reports_until(attempt.clock)):
        with st.popover(f"Storm reports ({len(reports)})", type="tertiary"):
            show_reports(reports.iloc[::-1])
    with st.popover("End the drill", type="tertiary"):
        st.button(
            "Run to the end and see the debrief",
            key="end_drill",
            help="Your warnings run their course, and you can issue no more.",
            on_click=_change,
            args=(exercise, attempt, lambda now: now.ended(exercise)),
        )
        st.button("Leave, and go on later", key="leave_drill", on_click=link.go_to)
    for number, warning in attempt.in_force.items():
        st.button(
            state.escape(warning_label(number, warning)),
            key=f"cancel-warning-{number}",
            icon=":material/close:",
            icon_position="right",
            help="Cancel this warning now.",
            on_click=_change,
            args=(exercise, attempt, partial(Attempt.cancelled, number=number)),
        )
    if not attempt.warnings:
        st.caption("No warning yet. Use “Draw a warning” under the map.", width="content")
