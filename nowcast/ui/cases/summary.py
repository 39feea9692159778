"""The open case: what was read, skipped and assumed, and saving it."""

import re
from collections.abc import Sequence
from functools import partial
from html import escape

import streamlit as st
import xarray as xr

from nowcast.errors import InputError
from nowcast.figures.thumbnails import draw_scan, png_bytes
from nowcast.io.saving import case_bytes, save_case
from nowcast.io.summary import Summary, summarise
from nowcast.settings import cases_dir
from nowcast.ui import router, state
from nowcast.ui.cases import source
from nowcast.ui.cases.cards import data_uri

_FORMATS = {"NetCDF": ".nc", "Zarr (zipped)": ".zarr.zip", "GeoTIFF": ".tif"}
_LINES_SHOWN = 500


@st.cache_data(max_entries=16, show_spinner=False)
def _preview(case_key: str, index: int, _case: xr.Dataset) -> str:
    return data_uri(png_bytes(draw_scan(_case, index)))


def show_summary(*, with_notes: bool) -> None:
    case = state.current_case()
    summary = summarise(case)
    st.markdown(f"**{state.escape(state.case_title(case))}**")
    preview = st.empty()
    with st.container(horizontal=True):
        if st.button(
            "Show the loop", type="primary", icon=":material/play_arrow:", key="show_loop"
        ):
            st.switch_page(router.page(source.loop_page(case)))
        with st.popover("Save", icon=":material/download:"):
            _saving(case)
    rows = (f"<tr><th>{k}</th><td>{escape(v)}</td></tr>" for k, v in summary.rows().items())
    st.html(f'<table class="case-facts">{"".join(rows)}</table>')
    if with_notes:
        show_notes(summary)
    index = int(case["time"].values.searchsorted(state.issue_time(case)))
    preview.html(
        f'<img class="case-preview" alt="" src="{_preview(state.case_key(), index, case)}">'
    )


def show_notes(summary: Summary) -> None:
    _notes("Skipped", summary.skipped)
    _notes("Assumed", summary.assumptions)


def _notes(label: str, lines: Sequence[str]) -> None:
    if not lines:
        return
    shown = [*lines[:_LINES_SHOWN], *["…"] * (len(lines) > _LINES_SHOWN)]
    items = "".join(f"<li>{escape(line)}</li>" for line in shown)
    with st.expander(f"{label} ({len(lines)})", expanded=len(lines) <= 8):
        st.html(f'<ul class="case-notes">{items}</ul>')


def _saving(case: xr.Dataset) -> None:
    stem = re.sub(r"[\W_]+", "-", state.case_title(case)).strip("-").lower()[:60] or "case"
    for label, suffix in _FORMATS.items():
        content = partial(case_bytes, case, suffix)
        st.download_button(label, content, stem + suffix, on_click="ignore", width="stretch")
    folder = cases_dir()
    if folder is None or state.is_shared_server():
        return
    if st.button("Add to the cases folder", key="add_to_folder", width="stretch"):
        with state.plain_errors():
            target = folder / f"{stem}.nc"
            if target.exists():
                raise InputError(f"The cases folder has a {target.name} already.")
            st.toast(f"Saved {state.escape(save_case(case, target).name)}")
