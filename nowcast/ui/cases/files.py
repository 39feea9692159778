"""The user's own files: upload or path, and the options that they turn out to need."""

from pathlib import Path
from typing import Any

import streamlit as st

from nowcast.io.summary import summarise
from nowcast.io.units import MissingOptions
from nowcast.ui import state
from nowcast.ui.cases import source
from nowcast.ui.cases.options import ORDER, option_fields
from nowcast.ui.cases.region import pick_region
from nowcast.ui.cases.summary import show_notes

_FORMATS = (
    "Radar volumes (CINRAD, NEXRAD Level II, ODIM, CfRadial, IRIS and more), composites (OPERA, "
    "MRMS, KNMI, FMI, MeteoSwiss, BoM, GeoTIFF), satellites (FY-4, GOES, Himawari), NetCDF, Zarr, "
    "NJU-CPOL, NumPy arrays and grey pictures; plain, compressed or zipped."
)


def show_files() -> None:
    for column, kind in zip(st.columns(2), ("files", "folder"), strict=True):
        with column:
            _uploader(kind)
    if state.is_shared_server():
        st.caption("Uploads stay private to this browser tab.")
    else:
        _typed_path()
    if chosen := source.current():
        _outcome(chosen)
    if not source.gave_open_case():
        st.caption(_FORMATS)


def _uploader(kind: str) -> None:
    """Each upload is a new case, so the widget is replaced by an empty one afterwards."""
    turn = st.session_state.get("upload_turn", 0)
    files = st.file_uploader(
        "Files or a zip" if kind == "files" else "A folder",
        accept_multiple_files=True if kind == "files" else "directory",
        key=f"upload_{kind}_{turn}",
    )
    if files:
        st.session_state["upload_turn"] = turn + 1
        source.attempt(source.from_uploads(files))
        st.rerun()


def _typed_path() -> None:
    with (
        st.form("typed_path", border=False),
        st.container(horizontal=True, vertical_alignment="bottom"),
    ):
        text = st.text_input("Or a file or folder on this computer", key="case_path")
        # "Copy as path" in Windows and macOS adds quotes.
        path = text.strip().strip("\"'")
        submitted = st.form_submit_button("Open", key="open_path")
    if submitted and path:
        source.attempt(source.Source([Path(path)]))


def _outcome(chosen: source.Source) -> None:
    if isinstance(chosen.error, MissingOptions):
        st.info(f"{state.escape(chosen.error.what)}. State that here, once for all frames.")
    elif chosen.error:
        st.error(state.escape(chosen.error))
    else:
        case = state.current_case()
        summary = summarise(case)
        left_out = f", and skipped {len(summary.skipped)}" if summary.skipped else ""
        scans = "one scan" if summary.scans == 1 else f"{summary.scans} scans"
        st.success(f"Read {scans} of {state.escape(summary.format)}{left_out}.")
        if source.is_large(case) and (region := pick_region(case)):
            _read_again(chosen, chosen.reading | {"region": region})
        show_notes(summary)
    _options_form(chosen)


def _options_form(chosen: source.Source) -> None:
    # New keys after each reading, so that the fields show what it was given.
    key = f"{chosen.name}-{chosen.reference}"
    waiting = bool(chosen.asked and chosen.error)
    frame = st.container() if waiting else st.expander("Read again with a region or other options")
    with frame, st.form(f"options-{key}", border=waiting):
        stated = option_fields([n for n in ORDER if n in chosen.asked], chosen.reading, key)
        with st.expander("More options") if waiting else st.container():
            stated |= option_fields(
                [n for n in ORDER if n not in chosen.asked], chosen.reading, key
            )
        submitted = st.form_submit_button("Read the files", type="primary", key="read_again")
    if submitted:
        with state.plain_errors():
            _read_again(chosen, {name: read() for name, read in stated.items()})


def _read_again(chosen: source.Source, reading: dict[str, Any]) -> None:
    source.attempt(chosen, {name: value for name, value in reading.items() if value is not None})
    st.rerun()
