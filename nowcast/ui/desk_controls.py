"""The controls and the loop that the Radar and Satellite pages have in common."""

import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import streamlit as st
import xarray as xr

from nowcast.case import kind_of, step_minutes
from nowcast.forecasting.registry import Model
from nowcast.forecasting.request import MAX_LEAD_MINUTES, MAX_STEPS, steps_for
from nowcast.io.saving import save_case
from nowcast.ui import controls, state
from nowcast.ui.desk import Desk
from nowcast.ui.desk_point import point_notes
from nowcast.ui.desk_views import VIEWS
from nowcast.ui.jobs import Jobs
from nowcast.ui.notebook import annotated_loop
from nowcast.ui.player import show_loop
from nowcast.ui.review_downloads import review_button
from nowcast.verification.contingency import THRESHOLDS, UNITS

_CALIBRATIONS = {"Networks": None, "All models": True, "None (raw)": False}
# lowest, highest, first
_THRESHOLD_RANGES = {"radar": (5.0, 70.0, 35.0), "satellite": (180.0, 300.0, 241.0)}


def show_desk(case: xr.Dataset, views: Sequence[str], jobs: Jobs) -> Desk:
    """Two rows of controls, and under them the loop of the chosen one of `VIEWS`."""
    picker, clock, chooser, place = st.columns([3, 3, 4, 2.3], gap="medium")
    with picker:
        controls.case_picker()
    with clock:
        issue = controls.issue_time_picker(case)
    with chooser:
        if case.sizes["time"] > 1:
            models = controls.model_picker(case)
        else:
            st.text_input("Models", "A forecast needs at least two scans", disabled=True)
            models, views = [], [name for name in views if name in ("Volume", "Forecast")]
    with place:
        controls.place_picker(case)
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        view = VIEWS[_view_picker(views)]
        thresholds = [_threshold_picker(case)] if view.needs_threshold else []
        with st.popover("Options", disabled=case.sizes["time"] == 1):
            desk = Desk(case, issue, models, jobs, _lead_picker(case), _calibration_picker())
            _download(desk, thresholds)
        review_button(desk, "Review")
    loop = view.make(desk, *thresholds)
    notes = point_notes(desk)
    with row:
        st.space("stretch")
        controls.case_header(case, models, desk.shown)
    show_loop(annotated_loop(loop), key="desk", point_notes=notes)
    return desk


def _view_picker(names: Sequence[str]) -> str:
    chosen = st.segmented_control(
        "View",
        names,
        default=names[0],
        required=True,
        key="view",
        bind="query-params",
        label_visibility="collapsed",
    )
    st.markdown(
        "", help="\n".join(f"- **{name}**: {VIEWS[name].help}" for name in names), width="content"
    )
    return chosen


def _threshold_picker(case: xr.Dataset) -> float:
    kind = kind_of(case)
    threshold = st.number_input(
        f"Threshold, {UNITS[kind]}",
        *_THRESHOLD_RANGES[kind],
        step=5.0,
        format="%g",
        key=UNITS[kind],
        bind="query-params",
        persist_state="session",
        label_visibility="collapsed",
        width=130,
    )
    st.text(UNITS[kind], width="content")
    return threshold


def _lead_picker(case: xr.Dataset) -> float | None:
    """None for the usual lead, which is the one that the scores and their caches use."""
    step = step_minutes(case) or 5
    usual = round(steps_for(None, step, kind_of(case)) * step)
    longest = min(MAX_LEAD_MINUTES, MAX_STEPS * step)
    others = [lead for lead in (30, 60, 90, 120) if step <= lead <= longest and lead != usual]
    chosen = st.radio(
        "Lead, minutes",
        sorted([usual, *others]),
        index=sum(lead < usual for lead in others),
        horizontal=True,
        key="lead",
        bind="query-params",
        help="How far ahead to forecast. Skill falls with lead; the Models page says how fast.",
    )
    return None if chosen == usual else chosen


def _calibration_picker() -> bool | None:
    chosen = st.radio(
        "Calibrate",
        list(_CALIBRATIONS),
        horizontal=True,
        key="calibrate",
        bind="query-params",
        help="A correction for each lead that makes strong echo cover about the right area.",
    )
    return _CALIBRATIONS[chosen]


def _download(desk: Desk, thresholds: Sequence[float]) -> None:
    """Offered only for forecasts that can be made, since a download has nowhere to say why not."""
    scans = int((desk.case["time"].values <= desk.issue).sum())
    models = [model for model in desk.models if model.scans_needed <= scans]
    if not models:
        return
    st.caption("Download as CF NetCDF")
    with_members = any(model.probabilistic for model in models) and st.checkbox(
        f"With probabilities and {desk.member_count} members, where the model has them"
    )
    levels = sorted({*THRESHOLDS[kind_of(desk.case)], *thresholds})
    stamp = str(np.datetime_as_string(desk.issue, "m")).replace("-", "").replace(":", "")
    with st.container(horizontal=True):
        for model in models:
            st.download_button(
                state.escape(model.title),
                partial(
                    forecast_file,
                    desk,
                    model,
                    levels if with_members and model.probabilistic else (),
                ),
                f"{model.name}-{stamp}Z.nc",
                "application/x-netcdf",
                key=f"download-{model.name}",
                on_click="ignore",
                icon=":material/download:",
            )


def forecast_file(desk: Desk, model: Model, thresholds: Sequence[float]) -> bytes:
    ahead = desk.run(model, thresholds, desk.member_count if thresholds else 0)
    with tempfile.TemporaryDirectory() as folder:
        return save_case(ahead, Path(folder) / "forecast.nc").read_bytes()
