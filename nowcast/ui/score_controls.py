"""The Verification page's choices of what is scored."""

import numpy as np
import streamlit as st
import xarray as xr

from nowcast.case import kind_of
from nowcast.errors import InputError
from nowcast.figures.colours import scale_for
from nowcast.figures.loop import Loop, Panel, Shape, observation
from nowcast.ui import controls, state
from nowcast.ui.player import show_loop
from nowcast.verification.contingency import THRESHOLDS, UNITS
from nowcast.verification.schedule import Period, issue_times, scoring_step_minutes

Polygon = tuple[tuple[float, float], ...]

_WHOLE, _PERIOD, _SINGLE = "Whole case", "A period", "One issue time"
_MOST_PANELS = 6


def thresholds_picker(case: xr.Dataset) -> tuple[float, ...]:
    kind = kind_of(case)
    typed = st.text_input(
        f"Thresholds ({UNITS[kind]})",
        ", ".join(map(str, THRESHOLDS[kind])),
        key=f"thresholds_{UNITS[kind].lower()}",
        bind="query-params",
        width=150,
        help="An event is echo at least this strong, or a cloud top at least this cold.",
    )
    words = typed.lower().translate(str.maketrans(",;，", "   ")).replace(UNITS[kind].lower(), " ")
    try:
        thresholds = tuple(map(float, words.split()))
    except ValueError as error:
        raise InputError(f"Thresholds are numbers separated by commas, not '{typed}'.") from error
    if len(thresholds) > _MOST_PANELS:
        raise InputError(f"This page shows up to {_MOST_PANELS} thresholds at a time.")
    return thresholds or THRESHOLDS[kind]


def lead_picker(case: xr.Dataset) -> float | None:
    """None is the usual ten steps; longer leads are offered up to two hours."""
    usual = 10 * scoring_step_minutes(case)
    longer = [minutes for minutes in (60, 90, 120) if minutes > 1.05 * usual]
    if kind_of(case) != "radar" or not longer:
        return None
    leads = {f"{usual:.0f} min": None} | {f"{minutes} min": minutes for minutes in longer}
    return leads[
        st.selectbox("Leads up to", list(leads), key="leads", bind="query-params", width=120)
    ]


def scope_picker() -> str:
    return st.selectbox(
        "Forecasts",
        [_WHOLE, _PERIOD, _SINGLE],
        key="forecasts",
        bind="query-params",
        width=160,
        help="Counts are pooled over forecasts issued at every fifth scan.",
    )


def times_picker(case: xr.Dataset, scope: str) -> tuple[np.datetime64 | None, Period | None]:
    """The one issue time or the period that `scope` calls for."""
    if scope == _SINGLE:
        return controls.issue_time_picker(case), None
    if scope == _WHOLE or len(times := issue_times(case)) < 2:
        return None, None
    labels = controls.time_labels(case.sel(time=times))
    first, last = st.select_slider(
        "Issued between (UTC)",
        range(len(times)),
        (0, len(times) - 1),
        format_func=labels.__getitem__,
        key=f"period-{state.case_key()}",
    )
    return None, (times[first], times[last])


def area_picker(case: xr.Dataset) -> Polygon | None:
    """The observed loop, on which the user draws the area to score."""
    key = f"area-{state.case_key()}"
    area: Polygon | None = st.session_state.get(key)
    corners = np.reshape(area or (), (-1, 2))
    shapes = [Shape("polygon", corners[:, 0], corners[:, 1], label="Scored")] if area else []
    observed = observation(case, state.issue_time(case), before=15, after=15)
    loop = Loop(case, [Panel("Observed", observed, scale_for(case))], shapes=shapes)
    events = show_loop(loop, key="area", draw="Draw the area", height=420, autoplay=False)
    if events.polygon is not None:
        st.session_state[key] = tuple((x, y) for x, y in events.polygon.tolist())
        st.rerun()
    if area is None:
        st.caption("No area is drawn yet, so the whole grid is scored.")
    return area
