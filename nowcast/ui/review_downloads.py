"""Buttons that make a review or one of its figures when they are pressed."""

import time
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from nowcast.case import kind_of
from nowcast.forecasting.registry import Model
from nowcast.ui import state
from nowcast.ui.desk import Desk
from nowcast.ui.notebook import notebook
from nowcast.workflows.notes import Notebook
from nowcast.workflows.review.formats import MEDIA_TYPES, can_write_mp4

_REVIEW_HELP = (
    "One HTML file that opens offline: the loops, the scores, the squall timeline, your notes "
    "and the models' versions."
)
# The press that asks for a review also leaves the notes' box, and that text must reach the disk.
_SAVING_SECONDS = 0.5
_FORMAT_NAMES = {".nc": "NetCDF", ".tif": "GeoTIFF"}


def review_button(desk: Desk, label: str, **looks: Any) -> None:
    _button(desk, label, "review", ".html", looks | {"help": _REVIEW_HELP})


def show_figures(desk: Desk) -> None:
    scans = int((desk.case["time"].values <= desk.issue).sum())
    able = [model for model in desk.models if model.scans_needed <= scans]
    leads = [step * desk.step_minutes for step in range(1, desk.steps + 1)]
    at_minutes = None
    if able and len(leads) > 1:
        at_minutes = st.select_slider(
            "Lead of the map panels",
            leads,
            leads[: desk.window[1] or None][-1],
            "+{:.0f} min".format,
        )
    _row(desk, "Map panels", "maps", (".png", ".pdf"), at_minutes=at_minutes)
    if able:
        _row(desk, "Observation and models by lead", "leads", (".png", ".pdf"), sheet="leads")
    scans_title = "Scans with their verdicts" if kind_of(desk.case) == "radar" else "Scans"
    _row(desk, scans_title, "scans", (".png", ".pdf"), sheet="scans")
    _row(desk, "Animation", "loop", (".gif", ".mp4") if can_write_mp4() else (".gif",))
    for model in able:
        title = f"Forecast of {state.escape(model.title)}"
        _row(desk, title, model.name, (".nc", ".tif"), model=model)


def _row(desk: Desk, title: str, name: str, suffixes: tuple[str, ...], **options: Any) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width=480):
        st.markdown(title, width="stretch")
        for suffix in suffixes:
            label = _FORMAT_NAMES.get(suffix, suffix[1:].upper())
            _button(desk, label, name, suffix, {"width": 112}, **options)


def _button(
    desk: Desk, label: str, name: str, suffix: str, looks: dict[str, Any], **options: Any
) -> None:
    stamp = str(np.datetime_as_string(desk.issue, "m")).replace("-", "").replace(":", "")
    st.download_button(
        label,
        partial(made_file, desk, notebook(desk.case), suffix, **options),
        f"{name}-{stamp}Z{suffix}",
        MEDIA_TYPES[suffix],
        key=f"save-{name}{suffix}",
        on_click="ignore",
        icon=":material/download:",
        **looks,
    )


def made_file(
    desk: Desk, notes: Notebook, suffix: str, model: Model | None = None, **options: Any
) -> bytes:
    from nowcast.workflows.review.content import Review
    from nowcast.workflows.review.exports import export

    if suffix == ".html":
        time.sleep(_SAVING_SECONDS)
    models = [model] if model else desk.models
    review = Review(desk.case, desk.issue, models, notes.read(), desk.lead_minutes, desk.calibrated)
    return export(review, suffix, **options)
