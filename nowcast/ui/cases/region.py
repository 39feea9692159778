"""Picking a region by dragging a box over an overview of a large case."""

import streamlit as st
import xarray as xr

from nowcast.figures.thumbnails import draw_scan, png_bytes
from nowcast.geo.grid import Grid
from nowcast.geo.regions import Region, box_region
from nowcast.ui import state
from nowcast.ui.cases.cards import data_uri

_OVERVIEW_PIXELS = 1000


@st.cache_data(max_entries=4, show_spinner="Drawing the overview…")
def _overview(case_key: str, _case: xr.Dataset) -> str:
    return data_uri(png_bytes(draw_scan(_case, 0, _OVERVIEW_PIXELS)))


def pick_region(case: xr.Dataset) -> Region | None:
    import plotly.graph_objects as go

    st.markdown(
        "**Drag a box around the weather that matters.** The loop and the models run faster on it."
    )
    grid = Grid.of(case)
    (west, east), (north, south) = grid.x[[0, -1]], grid.y[[0, -1]]
    # Plotly reports a box only if the figure has a trace that can be selected.
    figure = go.Figure(go.Scatter(x=[west, east], y=[south, north], opacity=0, hoverinfo="none"))
    figure.add_layout_image(
        source=_overview(state.case_key(), case),
        xref="x",
        yref="y",
        x=west,
        y=north,
        sizex=east - west,
        sizey=north - south,
        sizing="stretch",
        layer="below",
    )
    figure.update_xaxes(visible=False, range=[west, east], constrain="domain")
    figure.update_yaxes(visible=False, range=[south, north], scaleanchor="x", constrain="domain")
    figure.update_layout(dragmode="select", selectdirection="d", margin=dict.fromkeys("lrtb", 0))
    event = st.plotly_chart(
        figure,
        height=380,
        key=f"region-{state.case_reference()}",
        on_select="rerun",
        selection_mode="box",
        config={"displayModeBar": False},
    )
    boxes = event["selection"]["box"]
    return box_region(grid, boxes[-1]["x"], boxes[-1]["y"]) if boxes else None
