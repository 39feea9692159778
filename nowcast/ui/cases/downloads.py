"""Real cases in one click, and the form for the open archives."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import streamlit as st

from nowcast.figures import thumbnails
from nowcast.io.remote.archives import ARCHIVES, MAX_HOURS, fetch_archive
from nowcast.io.remote.gallery import GALLERY, download_megabytes, downloaded, fetch_gallery_case
from nowcast.ui import state
from nowcast.ui.cases import source
from nowcast.ui.cases.cards import Card, CardGrids
from nowcast.ui.cases.options import option_fields

_OPTIONS = {"nexrad": ["range_km"], "mrms": ["region"]}
_GOES_OPTIONS = ["region", "wavelength_um"]
_NEXRAD_BEGINS = datetime(1991, 6, 1)


def show_real_cases(grids: CardGrids) -> None:
    st.markdown("**Real cases** · one click downloads a case into your cache")
    status = st.container()
    if clicked := grids.show("real", [_card(name) for name in GALLERY]):
        with status, state.plain_errors():
            _fetch(partial(fetch_gallery_case, clicked.name))
            source.show_loop()


def _card(name: str) -> Card:
    case, path = GALLERY[name], downloaded(name)
    subject = thumbnails.file_subject(path) if path else thumbnails.place_subject(case.centre)
    badge = "Downloaded" if path else f"↓ {download_megabytes(name)} MB"
    return Card(name, case.title, subject, badge, f"{case.summary} {case.provider}")


def show_archives() -> None:
    st.caption("From NOAA's open buckets into your cache. An interrupted download resumes.")
    archive = st.segmented_control(
        "Archive",
        list(ARCHIVES),
        format_func=ARCHIVES.__getitem__,
        default="nexrad",
        required=True,
        key="archive",
        label_visibility="collapsed",
    )
    hour = datetime.now(UTC).replace(minute=0, second=0, microsecond=0, tzinfo=None)
    with st.form("archive_form"):
        with st.container(horizontal=True):
            station = None
            if archive == "nexrad":
                station = st.text_input("Station", placeholder="KTLX", key="station", width=160)
            start = st.datetime_input(
                "Start (UTC)",
                hour - timedelta(hours=2),
                min_value=_NEXRAD_BEGINS,
                key="archive_start",
                width=240,
            )
            hours = st.number_input("Hours", 0.25, float(MAX_HOURS), 2.0, 0.25, "%g", width=160)
        stated = option_fields(_OPTIONS.get(archive, _GOES_OPTIONS), {}, "archive")
        submitted = st.form_submit_button("Download", type="primary", key="download_archive")
    if submitted and start:
        reading = {name: value for name, read in stated.items() if (value := read()) is not None}
        end = start + timedelta(hours=hours)
        _fetch(partial(fetch_archive, archive, start, end, station=station, **reading))
        source.show_loop()


def _fetch(fetch: Callable[..., Path]) -> None:
    bar = st.progress(0.0, "Connecting…")

    def report(done: int, total: int) -> None:
        text = f"{done / 1e6:.1f} of {total / 1e6:.1f} MB" if done < total else "Reading the scans…"
        bar.progress(done / total, text)

    try:
        path = fetch(progress=report)
    finally:
        bar.empty()
    # A shared server opens no path outside its cases folder, and the cache is outside it.
    if state.is_shared_server():
        from nowcast.io.opening import open_case

        state.open_private(open_case(path))
    else:
        state.open_path(path)
