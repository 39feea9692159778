"""Labelling periods on the Squall lines page, and choosing or fine-tuning the detector."""

from pathlib import Path

import numpy as np
import pandas as pd
import streamlit as st
import xarray as xr

from nowcast import settings
from nowcast.case import is_simulated
from nowcast.forecasting.cards import user_cards, user_model_path
from nowcast.io.tables import to_csv
from nowcast.squall.detect import Survey
from nowcast.squall.labels import SCORES, LabelBook, score_labels
from nowcast.squall.verdict import BLEND, NETWORK, RULE, runs_of
from nowcast.ui import controls, state

_TUNED = "my-labels"
_DETECTORS = {BLEND: "Rule and network", RULE: "Rule alone", NETWORK: "Network alone"}


def label_book() -> LabelBook:
    return LabelBook(settings.data_dir() / "squall-labels" / state.owner())


def _tuned_weights() -> Path:
    """On a private desk the command finds it by name too; on a shared one it is its owner's."""
    path = user_model_path("squall", _TUNED)
    return label_book().folder / path.name if state.is_shared_server() else path


def detector_picker() -> str | Path:
    titles = _DETECTORS | {card.name: card.name for card in user_cards("squall")}
    titles.pop(_TUNED, None)
    if _tuned_weights().exists():
        titles[_TUNED] = "Network tuned to my labels"
    if st.session_state.pop("just_tuned", False):
        st.session_state["detector"] = _TUNED
        st.toast("Fine-tuned: the network now does better on your held-out labels, and is in use.")
    name = st.selectbox(
        "Verdict from", titles, format_func=titles.__getitem__, key="detector", bind="query-params"
    )
    return _tuned_weights() if name == _TUNED else name


def show_labelling(case: xr.Dataset, survey: Survey, labels: pd.Series) -> None:
    st.markdown(
        "**Your labels**",
        help="Say what a period really was. Labels are saved at once, in your data folder.",
    )
    editing, scoring = st.columns([3, 2], gap="large")
    with editing:
        start, end = _period_picker(case, survey)
        with st.container(horizontal=True):
            for title, value in (("Squall line", True), ("No line", False), ("Clear", None)):
                st.button(
                    title, key=f"label_{value}", on_click=_save, args=(case, start, end, value)
                )
            st.space("stretch")
            _fine_tuning()
    with scoring:
        if labels.empty:
            st.caption("Label a period to see CSI, ETS, POD and FAR against your own judgement.")
        else:
            _scores(case, survey, labels)


def _period_picker(case: xr.Dataset, survey: Survey) -> tuple[np.datetime64, np.datetime64]:
    """Opens on the first period that the verdict calls a line."""
    times, names = case["time"].values, controls.time_labels(case)
    if len(times) == 1:
        return times[0], times[0]
    periods = runs_of(survey.timeline["is_squall_line"].values)
    first, last = st.select_slider(
        "Period (UTC)",
        range(len(times)),
        periods[0] if periods else (0, len(times) - 1),
        format_func=names.__getitem__,
        key=f"label_period_{state.case_key()}",
    )
    return times[first], times[last]


def _save(case: xr.Dataset, start: np.datetime64, end: np.datetime64, value: bool | None) -> None:
    with state.plain_errors():
        label_book().set_period(case, start, end, value)


def _scores(case: xr.Dataset, survey: Survey, labels: pd.Series) -> None:
    table = score_labels(survey.timeline, labels)[list(SCORES)]
    table = table.rename(index=str.capitalize, columns=str.upper).rename(columns={"BIAS": "Bias"})
    st.dataframe(table.style.format("{:.2f}", na_rep="–"), row_height=26, placeholder="–")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"Against {len(labels)} labelled scans, {labels.sum()} of them lines.")
        rows = labels.reset_index().assign(simulated=is_simulated(case))
        st.download_button("Labels (CSV)", to_csv(rows), "squall-labels.csv", on_click="ignore")


def _fine_tuning() -> None:
    book = label_book()
    count = book.count()
    if not st.button(
        "Fine-tune the network",
        key="fine_tune",
        disabled=not count,
        help=f"On your {count} labelled scans of all cases. A quarter are held out to check it.",
    ):
        return
    bar = st.progress(0.0, "Fine-tuning…")
    with state.plain_errors():
        try:
            book.fine_tune(_tuned_weights(), lambda share: bar.progress(share, "Fine-tuning…"))
        finally:
            bar.empty()
        st.session_state["just_tuned"] = True
        st.rerun()
