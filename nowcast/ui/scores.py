"""Scores of the open case: worked out in the background, and shown as a sentence and a table."""

from collections.abc import Sequence
from functools import partial

import numpy as np
import streamlit as st
import xarray as xr

from nowcast.caching import BoundedCache
from nowcast.case import kind_of
from nowcast.errors import InputError
from nowcast.figures import charts
from nowcast.forecasting.registry import Model
from nowcast.io.tables import to_csv
from nowcast.ui import state
from nowcast.ui.charts import show_chart
from nowcast.ui.jobs import Jobs
from nowcast.verification import tables
from nowcast.workflows.verify_case import Scoring, case_scores, tally_case

Tallies = dict[str, xr.Dataset | InputError]

_tallies: BoundedCache[Tallies] = BoundedCache(
    64, lambda found: sum(getattr(tallies, "nbytes", 0) + 10_000 for tallies in found.values())
)
_scores: BoundedCache[xr.Dataset] = BoundedCache(16)

_COLUMN_HELP = {
    "Mean CSI": "CSI for each lead step, averaged over the steps and the thresholds observed.",
    "Gain": "How much better than extrapolation, in the column to the left.",
    "± 95 %": "Half the width of the gain's interval. A smaller gain than this may be luck.",
}


def scores_so_far(
    case: xr.Dataset, models: Sequence[Model], scoring: Scoring, jobs: Jobs
) -> tuple[xr.Dataset | None, list[Model]]:
    """The scores of the models that have finished, and the models still running."""
    scoring, case_key = scoring.resolved(kind_of(case)), state.case_key()
    keys = {model.name: (case_key, model.name, model.version, scoring) for model in models}
    found: Tallies = {}
    for model in sorted(models, key=lambda model: model.card is not None):  # quick baselines first
        key = keys[model.name]
        work = partial(_tallies.get, key, partial(tally_case, case, [model], scoring))
        found |= (work() if key in _tallies else jobs.result(key, work)) or {}
    ready = {name: found[name] for name in keys if name in found}
    waiting = [model for model in models if model.name not in ready]
    if waiting and not any(isinstance(tallies, xr.Dataset) for tallies in ready.values()):
        return None, waiting
    summary = partial(case_scores, case, ready, scoring, skip_refusals=True)
    return _scores.get(tuple(keys[name] for name in ready), summary), waiting


def show_verdict(scores: xr.Dataset | None, waiting: Sequence[Model] = ()) -> None:
    """No verdict is given until every model has been scored."""
    if scores is None or waiting:
        titles = ", ".join(model.title for model in waiting)
        st.info(f"Forecasting and scoring: {state.escape(titles)}…", icon="spinner")
    else:
        st.info(state.escape(scores.attrs["verdict"]), icon=":material/flag:")


def show_ranking(scores: xr.Dataset, key: str) -> None:
    table = tables.ranking(scores)
    meanings = {tables.LABELS[name]: text for name, text in tables.MEANINGS.items()}
    columns = {
        name: st.column_config.NumberColumn(
            "Over extrapolation" if name == "Gain" else name,
            format=f"%{'+' * (name == 'Gain')}.{tables.decimals(name, scores.attrs['kind'])}f",
            help=_COLUMN_HELP.get(name) or meanings.get(name) or meanings.get(name.split()[0]),
        )
        for name in table.columns.drop("Model")
    }
    st.dataframe(table, hide_index=True, column_config=columns, height="content", placeholder="–")
    with st.container(horizontal=True, vertical_alignment="center"):
        counted, *labels = tables.describe(scores)
        st.caption(state.escape(" ".join([f"{counted}.", *labels])), width="stretch")
        st.download_button(
            "Scores by lead, CSV",
            lambda: to_csv(tables.by_lead(scores)),
            "scores.csv",
            "text/csv",
            key=f"{key}-csv",
            on_click="ignore",
            icon=":material/download:",
        )
    for note in scores.attrs["notes"].splitlines()[:20]:
        st.caption(state.escape(note))


def show_scores(
    case: xr.Dataset, models: Sequence[Model], jobs: Jobs, issue_time: np.datetime64 | None = None
) -> None:
    """The short form, for a page with a loop: errors and CSI against lead, and the table."""
    if not models:
        return
    with state.plain_errors():
        scores, waiting = scores_so_far(case, models, Scoring(issue_time=issue_time), jobs)
        if waiting or issue_time is None:
            show_verdict(scores, waiting)
        if scores is not None:
            show_chart(charts.errors_by_lead(scores), "scores-errors")
            show_chart(charts.csi_by_lead(scores), "scores-csi")
            show_ranking(scores, "scores")
