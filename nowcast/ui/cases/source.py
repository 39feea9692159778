"""The files that this session last tried to open, so that they can be read again with options."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from uuid import uuid4

import streamlit as st
import xarray as xr
from streamlit.runtime.uploaded_file_manager import UploadedFile

from nowcast.case import kind_of
from nowcast.errors import InputError
from nowcast.io.scratch import Scratch
from nowcast.ui import router, state

VIEWS = GALLERY, FILES, ARCHIVES = "Gallery", "Your files", "Open archives"
_LARGE_PIXELS = 2_000_000


@dataclass
class Source:
    paths: list[Path]
    upload: Scratch | None = None  # holds the paths, for this session alone
    name: str = field(default_factory=lambda: uuid4().hex)
    reading: dict[str, Any] = field(default_factory=dict)
    asked: tuple[str, ...] = ()  # the options that these files were found to need
    error: InputError | None = None
    reference: str | None = None  # of the case that it gave


def current() -> Source | None:
    """Forgotten once another case is opened, unless it is still waiting for options."""
    source = st.session_state.get("case_source")
    return (
        source if source and (source.error or source.reference == state.case_reference()) else None
    )


def gave_open_case() -> bool:
    source = current()
    return source is not None and source.error is None


def from_uploads(files: Sequence[UploadedFile]) -> Source:
    from nowcast.io.unpacking import inner_path

    scratch = Scratch()
    try:
        for file in files:
            target = inner_path(scratch.path, file.name)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(file.getbuffer())
    except OSError as error:
        raise InputError(f"The upload can't be stored: {error.strerror}.") from error
    return Source(sorted(scratch.path.iterdir()), scratch)


def attempt(source: Source, reading: dict[str, Any] | None = None) -> None:
    """Open the source as the session's case, or keep why not in `source.error`."""
    from nowcast.io.opening import open_case
    from nowcast.io.units import MissingOptions

    st.session_state["case_source"] = source
    source.reading = source.reading if reading is None else reading
    source.error = InputError("Reading was interrupted; read the files again.")
    try:
        with st.spinner("Reading…", show_time=True):
            if source.upload:
                state.open_private(source.upload.kept_by(open_case(source.paths, **source.reading)))
            else:
                state.open_path(source.paths[0], **source.reading)
            source.error, source.reference = None, state.case_reference()
    except InputError as error:
        source.error = error.with_traceback(None)
        if isinstance(error, MissingOptions):
            source.asked = tuple(dict.fromkeys((*source.asked, *error.options)))


def is_large(case: xr.Dataset) -> bool:
    """Whether to suggest a region before the loop."""
    return case.sizes["y"] * case.sizes["x"] > _LARGE_PIXELS and "crs" in case.coords


def loop_page(case: xr.Dataset) -> str:
    return "satellite" if kind_of(case) == "satellite" else "radar"


def show_loop() -> None:
    st.switch_page(router.page(loop_page(state.current_case())))


def show_view(view: str) -> None:
    st.session_state["next_cases_view"] = view
    st.rerun()


def view_picker() -> str:
    if wanted := st.session_state.pop("next_cases_view", None):
        st.session_state["cases_view"] = wanted
    st.session_state.setdefault("cases_view", GALLERY)
    return (
        st.segmented_control(
            "Where from", VIEWS, key="cases_view", required=True, label_visibility="collapsed"
        )
        or GALLERY
    )
