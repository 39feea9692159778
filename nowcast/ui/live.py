"""The parts of the Live page. A follower works in the background; the page shows what it has."""

import secrets
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nowcast.errors import InputError
from nowcast.figures.charts import csi_by_lead
from nowcast.forecasting.registry import DEFAULT_MODEL, list_models
from nowcast.geo.grid import Grid
from nowcast.io.tables import to_csv
from nowcast.settings import cases_dir
from nowcast.ui import controls, references, state
from nowcast.ui.cases.options import ORDER, option_fields
from nowcast.ui.charts import show_chart
from nowcast.ui.player import show_loop
from nowcast.verification.tables import by_lead
from nowcast.verification.verdict import BASELINE
from nowcast.workflows.watch.demo import SECONDS_A_SCAN, DemoFeed
from nowcast.workflows.watch.follower import Status, follow, unfollow
from nowcast.workflows.watch.places import RADIUS_KM, Place, place_at
from nowcast.workflows.watch.situation import Situation
from nowcast.workflows.watch.watcher import Watch

_REFRESH_SECONDS = 2
_LISTED_FILES = 30
_IN_LINK: dict[str, Any] = {"bind": "query-params", "persist_state": "session"}


def folder_field() -> str:
    shared = state.is_shared_server()
    hint = "A folder within the cases folder" if shared else "The folder in which scans land"
    return st.text_input("Folder", key="folder", placeholder=hint, **_IN_LINK)


def model_picker() -> list[str]:
    """Radar's and satellite's, since the folder may be empty as yet."""
    titles = {m.name: m.title for m in (*list_models("radar"), *list_models("satellite"))}
    chosen = st.selectbox(
        "Model",
        titles,
        index=list(titles).index(DEFAULT_MODEL),
        format_func=titles.__getitem__,
        key="live_model",
        help="It runs beside extrapolation, which any model has to beat.",
        **_IN_LINK,
    )
    return list(dict.fromkeys([chosen, BASELINE]))


def radius_picker() -> float:
    return st.number_input("Within, km", 1.0, 300.0, RADIUS_KM, 5.0, "%g", key="radius", **_IN_LINK)


def reading_fields() -> Mapping[str, Callable[[], Any]]:
    return option_fields([name for name in ORDER if name != "step_minutes"], {}, "live")


def _viewer() -> str:
    return st.session_state.setdefault("live_viewer", secrets.token_hex(8))


def chosen_watch(
    typed: str, models: list[str], reading: Mapping[str, Callable[[], Any]]
) -> Watch | None:
    """None if nothing is to be followed. A relative path starts from the cases folder."""
    name, cases = typed.strip().strip("\"'"), cases_dir()
    if name:
        st.session_state.pop("live_demo", None)
    elif "live_demo" in st.session_state:
        return st.session_state["live_demo"].watch(models)
    else:
        unfollow(_viewer())
        return None
    folder = references.allowed_path(name if cases is None or name[0] == "~" else cases / name)
    stated = {option: value for option, read in reading.items() if (value := read()) is not None}
    return Watch(folder, models, reading=stated)


def idle_place_picker() -> None:
    st.selectbox("Place", (), placeholder="Once a scan is in", disabled=True)


def show_welcome(following: bool) -> None:
    st.info(
        "Type a folder above." if following else "Type a folder above, and switch on following.",
        icon=":material/sensors:",
    )
    st.markdown(
        "- Each scan that lands in the folder is forecast at once, and checks the earlier "
        "forecasts.\n"
        "- Choose a place, or click the map, for an alert when a squall line or 45 dBZ nears it.\n"
        "- Half-written, late and repeated files do no harm.\n"
        "- To keep the forecasts, and to go on without a browser, run "
        "`nowcast watch FOLDER -o FORECASTS`."
    )
    st.button(
        "Try it on a simulated feed",
        key="start_demo",
        type="primary",
        on_click=lambda: st.session_state.update(live_demo=DemoFeed()),
        help=f"The simulated squall line, with a new scan every {SECONDS_A_SCAN} seconds.",
    )


def show_desk(watch: Watch, radius_km: float, place_column: DeltaGenerator) -> None:
    status = follow(watch, _viewer())
    situation, top = status.situation, st.container(horizontal=True, vertical_alignment="center")
    with top:
        _show_pulse(watch, status)
        if "live_demo" in st.session_state:
            stop = partial(st.session_state.pop, "live_demo", None)
            st.button("End the simulated feed", key="end_demo", on_click=stop, type="tertiary")
    if situation is None:
        with place_column:
            idle_place_picker()
        return
    case, point = situation.case, state.point(situation.case)
    with place_column:
        controls.place_picker(case)
    with top:
        made = [ahead for ahead in situation.forecasts.values() if not isinstance(ahead, str)]
        controls.case_header(case, list(situation.forecasts), made)
    place = point and place_at(Grid.of(case), *point, radius_km)
    with st.container(horizontal=True):
        _show_alerts(situation, place)
    show_loop(situation.loop(place), key="live")
    _show_scores(status)


@st.fragment(run_every=_REFRESH_SECONDS)
def _show_pulse(watch: Watch, shown: Status) -> None:
    """The age of the newest scan. It draws the whole page again when there is news."""
    status = shown
    with state.plain_errors():  # a fragment runs without the router
        status = follow(watch, _viewer())
    if "live_demo" in st.session_state and not status.backlog:
        st.session_state["live_demo"].advance()
    if status.situation is not shown.situation or status.scores is not shown.scores:
        st.rerun()
    situation = status.situation
    text = situation.age_text() if situation else "Reading…" if status.backlog else "No scan yet"
    colour: Literal["gray", "orange", "green"]
    colour = "gray" if situation is None else "orange" if situation.is_late() else "green"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.badge(state.escape(text), icon=":material/schedule:", color=colour)
        if status.backlog > 1:
            st.caption(f"Catching up: {status.backlog} to go", width="content")
        if status.skipped:
            with st.popover(f"Left out ({len(status.skipped)})", type="tertiary"):
                for name, why in list(status.skipped.items())[:_LISTED_FILES]:
                    st.caption(state.escape(f"{name}: {why}"))
    if status.trouble:
        st.error(state.escape(status.trouble))


def _show_alerts(situation: Situation, place: Place | None) -> None:
    if place is None:
        st.caption("Choose a place, or click the map, to be alerted when a storm nears it.")
        return
    alerts = situation.alerts(place)
    for alert in alerts:
        st.error(f"**{state.escape(alert.text)}**", icon=":material/warning:")
    if not alerts:
        try:
            st.caption(state.escape(situation.all_clear(place)))
        except InputError as doubt:
            st.warning(state.escape(doubt))


def _show_scores(status: Status) -> None:
    if (scores := status.scores) is None:
        st.caption("Scores appear when a scan arrives for the time of an earlier forecast.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(f"Earlier forecasts, checked on {scores.attrs['scans']} scans", anchor=False)
        st.download_button(
            "Scores by lead, CSV",
            lambda: to_csv(by_lead(scores)),
            "live-scores.csv",
            "text/csv",
            on_click="ignore",
            icon=":material/download:",
        )
    show_chart(csi_by_lead(scores), "live-scores")
