"""The drill's tables on a page, with a heading and a line of help for each score."""

from typing import Any

import pandas as pd
import streamlit as st

from nowcast.verification.tables import LABELS, MEANINGS

_SCOPES = ("city", "area")
# A column's heading, format and help.
_COLUMNS: dict[str, tuple[str, str | None, str | None]] = {
    **{name: (LABELS[name], "%.2f", MEANINGS[name]) for name in ("pod", "far", "csi", "bias")},
    "lead_minutes": ("Lead (min)", "%.0f", "From the start of the warning to the arrival."),
    "warned_km2": ("Warned (km²)", "%,.0f", "The area under a warning, on average."),
    "warned_percent": ("Of the map", "%.1f %%", "The share of the radar's coverage."),
    "threshold_dbz": ("dBZ", "%g", None),
    "arrived": ("Arrived (UTC)", None, None),
    "time": ("Time (UTC)", None, None),
}


def show_table(table: pd.DataFrame, *, scoped: bool = False, height: int | None = None) -> None:
    """`scoped` puts City or Area in the headings, for a table that has both. Cells stay text."""
    columns = {name: _column(name, scoped) for name in table.columns}
    st.dataframe(
        table,
        hide_index=True,
        column_config=columns,
        height=height or "content",
        row_height=30,
        placeholder="–",
    )


def show_reports(reports: pd.DataFrame) -> None:
    shown = reports.drop(columns=["x", "y"]).assign(time=reports["time"].dt.strftime("%H:%M"))
    show_table(shown.loc[:, (shown != "").any()])


def _column(name: str, scoped: bool) -> Any:
    scope, _, score = name.partition("_")
    if not (score and scope in _SCOPES):
        scope, score = "", name
    heading, pattern, meaning = _COLUMNS.get(
        score, (score[0].upper() + score[1:].replace("_", " "), None, None)
    )
    if scoped and scope:
        heading = f"{scope.capitalize()} {heading if heading.isupper() else heading.lower()}"
    if pattern is None:
        return st.column_config.Column(heading)
    return st.column_config.NumberColumn(heading, format=pattern, help=meaning)
